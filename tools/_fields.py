"""Reading a service's records, whose fields do not always have the shape that it documents."""

from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticUseDefault


def or_default(value: Any, validate: Any) -> Any:
    """A wrap validator: a field that does not fit takes its default, and the record is kept."""
    try:
        return validate(value)
    except ValidationError:
        raise PydanticUseDefault from None
