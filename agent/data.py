"""The base of everything that is stored or shown."""

from typing import Any, TypeVar, cast

from pydantic import BaseModel, ConfigDict

T = TypeVar("T")


def well_formed(value: T) -> T:
    """Without half emoji, which JSON can carry in but nothing can write out again."""
    if isinstance(value, str) and not value.isascii():
        return cast(T, value.encode(errors="replace").decode())
    if isinstance(value, list):
        return cast(T, [well_formed(item) for item in value])
    if isinstance(value, dict):
        return cast(T, {well_formed(key): well_formed(item) for key, item in value.items()})
    return value


class Data(BaseModel):
    # Most commands use few of these classes, and building them all would slow every start.
    model_config = ConfigDict(defer_build=True)

    def __init__(self, /, **values: Any) -> None:
        super().__init__(**well_formed(values))

    # Otherwise pydantic would call this for every object that it loads, which is slow and needless.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]
