"""Finding the code in a reply, however the model fenced it."""

import ast
import re
import textwrap
from dataclasses import dataclass
from itertools import islice

_OPENING = re.compile(
    r"(?P<fence>`{3,}|~{3,})[ \t]*(?P<language>[\w+.-]++(?!\())?"
    r"|<code(?: [^<>\n]{0,80})?>"
    r"|^(?=final_answer\()",
    re.MULTILINE,
)
_PYTHON = re.compile(r"i?py(thon)?[\d.]*|tool_code", re.IGNORECASE)
_CALL = re.compile(r"\w\(")
_CLOSINGS_TRIED = 20


@dataclass(frozen=True)
class Block:
    thought: str
    code: str
    closed: bool


def first_block(text: str) -> Block | None:
    """What follows the block is dropped: there, models make up what their code printed."""
    position = 0
    while opening := _OPENING.search(text, position):
        start, fence = opening.end(), opening["fence"]
        closing = fence[:3] + fence[0] + "*" if fence else "</code>" if opening[0] else r"\n\n|\Z"
        closing_pattern = re.compile(f"{closing}|<end_code>")
        first = closing_pattern.search(text, start)
        end = first.start() if first else len(text)
        if _is_action(opening, text[start:end]):
            # A fence inside one of the code's strings does not close it.
            for found in islice(closing_pattern.finditer(text, start), _CLOSINGS_TRIED):
                if _parses(_tidy(text[start : found.start()])):
                    end = found.start()
                    break
            if code := _tidy(text[start:end]):
                return Block(text[: opening.start()].strip(), code, closed=first is not None)
        position = first.end() if first else len(text)
    return None


def fenced(code: str) -> str:
    longest = max(map(len, re.findall("`+", code)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}python\n{code}\n{fence}"


def _is_action(opening: re.Match[str], inside: str) -> bool:
    """An answer may hold a block too: of JSON, of shell commands, or a word in <code>."""
    if opening["language"]:
        return bool(_PYTHON.fullmatch(opening["language"]))
    if opening["fence"]:
        return bool(_CALL.search(inside)) and _parses(_tidy(inside))
    return "\n" in inside or bool(_CALL.search(inside))


def _tidy(code: str) -> str:
    code = textwrap.dedent(code).strip()
    doubly_fenced = re.fullmatch(r"```\w*\s*\n(.*)```", code, re.DOTALL)  # inside <code>
    return textwrap.dedent(doubly_fenced[1]).strip() if doubly_fenced else code


def _parses(code: str) -> bool:
    try:
        ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
