"""Tools as the sandbox's functions: Python arguments in, a Python value out."""

import json
from typing import Any

from pydantic_core import to_jsonable_python

from agent import Context, Problem, Result

MOST_ARGUMENT_CHARS = 1_000_000


async def call(context: Context, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Raises Problem when the tool fails."""
    tool = next(tool for tool in context.tools if tool.name == name)
    names = list(tool.parameters.get("properties", {}))
    as_data = "as_data" not in names and kwargs.pop("as_data", False)
    positional = dict(zip(names, args, strict=False))
    if len(args) > len(names) or positional.keys() & kwargs.keys():
        raise Problem(f"Wrong arguments for {name}. It takes, in order: {', '.join(names)}.")
    result = await context.call(name, as_json(positional | kwargs))
    if not result.ok:
        raise Problem(result.text)
    # Data can hold far more than the tool meant a model to read, so it is given only on request.
    if as_data or (result.data is not None and Result.of(result.data).text == result.text):
        return to_jsonable_python(result.data, fallback=str)
    return result.text


def answer(args: tuple[Any, ...], kwargs: dict[str, Any]) -> str:
    """The text that final_answer was given."""
    values = [*args, *kwargs.values()]
    if len(values) != 1 or values[0] in (None, ""):
        raise Problem("final_answer takes one argument: the answer, written for the user.")
    written = as_json(values[0])
    plain = json.loads(written)
    return plain if isinstance(plain, str) else written


def as_json(value: object) -> str:
    """Written piece by piece, since a small list that holds another twice can unfold for ever."""
    pieces, size = [], 0
    try:
        for piece in json.JSONEncoder(ensure_ascii=False, default=_simpler).iterencode(value):
            pieces.append(piece)
            size += len(piece) + 20  # many small pieces cost more time than one long one
            if size > MOST_ARGUMENT_CHARS:
                raise Problem("These arguments are too large to pass out of the sandbox.")
    except (TypeError, ValueError, RecursionError) as error:
        raise Problem(f"These arguments cannot be written as JSON: {error}.") from None
    return "".join(pieces)


def _simpler(value: object) -> object:
    return list(value) if isinstance(value, set | frozenset) else str(value)
