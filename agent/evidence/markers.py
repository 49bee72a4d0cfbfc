"""Finding the citation markers in an answer, and the claim that each belongs to."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from agent.evidence.sentences import sentences

_LABEL = r"(?:(?:sources?|src|refs?|references?|doc|document|cite|citation)[ :.#]{0,2}|[\^#S])?"
_ITEM = rf"{_LABEL}\d{{1,3}}(?: ?[-–—] ?\d{{1,3}})?"
_LIST = rf"{_ITEM}(?:(?: ?[,;，、&] ?(?:and )?| and ){_ITEM}){{0,20}}"
_DETAIL = r"(?::\d+)?†[^\]】\n]{0,80}|[,:]? ?(?:pp?\.?|pages?) ?\d+(?:[-–]\d+)?"
_TARGET = r"\((?:https?://|#|/)(?:[^\s()]|\([^\s()]*\)){0,2000}(?: \"[^\"\n]*\")?\)"
_MARKER = re.compile(
    rf"(?:(?P<double>\[\[)|\\?\[|[【［]|(?P<round>\((?=sources? \d))) ?(?P<list>{_LIST})"
    rf"(?:{_DETAIL})? ?(?(double)\]\]|(?(round)\)|(?:\\?\]|[】］])))(?:{_TARGET})?",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"^[ \t>]*(?P<fence>`{3,}|~{3,})[^`\n]*$(?s:.*?)(?:^[ \t>]*(?P=fence)|\Z)"
    r"|(?<!`)(?P<ticks>`+)(?!`)[^\n]+?(?<!`)(?P=ticks)(?!`)"
    r"|\$\$(?s:.{1,2000}?)\$\$|\\\(.{1,500}?\\\)|\\\[(?![\d, ]+\\\])(?s:.{1,2000}?)\\\]"
    r"|(?<![\w$])\$(?![\s\d])[^$\n]{1,200}(?<!\s)\$(?!\d)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Marker:
    numbers: tuple[int, ...]
    start: int
    end: int


@dataclass(frozen=True)
class Claim:
    """A sentence, list item or table row of an answer, as plain text."""

    text: str
    end: int
    markers: list[Marker]


def claims(answer: str) -> list[Claim]:
    """Every claim of an answer, in order, with the markers that cite it."""
    prose = _CODE.sub(lambda match: "x" * len(match[0]), answer)
    markers = [Marker(_numbers(m["list"]), *m.span()) for m in _MARKER.finditer(prose)]
    blank = _MARKER.sub(lambda match: " " * len(match[0]), prose)
    spans = list(sentences(blank)) or [(0, 0)]
    found = [Claim(" ".join(blank[a:b].split()), b, []) for a, b in spans]
    for marker in markers:
        found[max(0, bisect_right(spans, (marker.start, 0)) - 1)].markers.append(marker)
    return found


def _numbers(listed: str) -> tuple[int, ...]:
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[-–—] ?(\d+))?", listed):
        numbers += range(int(first), int(last or first) + 1)
    return tuple(dict.fromkeys(numbers))
