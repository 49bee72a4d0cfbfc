"""The ways to write a citation marker, told apart from code and lists of references."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

from agent.evidence.sentences import Span

WIDEST_RANGE = 20  # [1-100] is an interval, not a hundred sources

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
_LITERAL = re.compile(
    r"(?<!`)(?P<ticks>`{1,5})(?!`)[^\n]{1,2000}?(?<!`)(?P=ticks)(?!`)"
    r"|\$\$(?s:.{1,2000}?)\$\$|\\\(.{1,500}?\\\)|\\\[(?![\d, ]+\\\])(?s:.{1,2000}?)\\\]"
    r"|(?<![\w$])\$(?![\s\d])[^$\n]{1,200}(?<!\s)\$(?!\d)"
)
_VARIABLE = re.compile(
    r"(?:(?<![\w'’.°/])(?<!\d )[a-z]"  # a[1], but not "5 m[1]"
    r"|[a-z\d]_[a-z\d]+|\b[a-z]{2,}[A-Z][a-z]\w*|\(\)"  # my_list[1], myList[1], split()[1]
    r"|\b(?:arr|argv|args|lst|nums|vec|buf|dp|df|xs|foo))\Z"
)
_INDEXED = re.compile(r"(?:\[\w{1,3}\])* ?(?:[-+*/=!<>]?=[ \w]|\.\w+\()|(?:\[\d\])*\[(?:0|[i-k])\]")
_LIST_OF_VALUES = re.compile(r"(?:= ?|\b(?:list|array|vector|interval|range|shape|tuple) )\Z")
_REFERENCES = re.compile(
    r"[\s#*_(]*(?:sources?|references?|citations?|footnotes?|bibliography|works cited|quellen?"
    r"|fuentes?|来源|参考(?:资料|文献)?)(?: used| cited| consulted)?[*_ ]*(?:[:：][*_ ]*|$)",
    re.IGNORECASE,
)
# A line, or the "Source: [1]" that ends one.
_TRAILING = r"(?<=[.!?] )[*_(]{0,3}Sources?:"
_LINE = re.compile(rf".(?:(?!{_TRAILING}).)*")
_BULLET = re.compile(r"\s*(?:[-*+•]\s+|\d+[.)]\s+)?[*_]*")


@dataclass(frozen=True)
class Marker:
    numbers: tuple[int, ...]
    start: int
    end: int


@dataclass(frozen=True)
class SourceLine:
    """Markers that stand by themselves after some text, as in "Source: [1]"."""

    markers: list[Marker]
    repeats: bool  # whether the text has already cited all of them


def read_markers(answer: str) -> tuple[str, list[Marker], list[SourceLine]]:
    """The answer with code blocks and references blanked, its markers, and its source lines."""
    prose = blank(answer, _code_blocks(answer))
    visible = blank(prose, (match.span() for match in _LITERAL.finditer(prose)), "x")
    markers = list(_markers(visible))
    listed, labels, lines = _reference_lists(visible, markers)
    return blank(prose, labels), [marker for marker in markers if marker not in listed], lines


def _markers(text: str) -> Iterator[Marker]:
    indexing_ends = -1
    for match in _MARKER.finditer(text):
        start, end = match.span()
        numbers = _numbers(match["list"])
        before = max(0, start - 40), start
        bare = re.fullmatch(r"\[[\d, -]+\]", match[0])
        attached = start > 0 and text[start - 1].isalnum()
        if not numbers or (
            bare
            and (
                0 in numbers
                or start == indexing_ends
                or _VARIABLE.search(text, *before)
                or (attached and _INDEXED.match(text, end))
                or (len(numbers) > 1 and _LIST_OF_VALUES.search(text, *before))
            )
        ):
            indexing_ends = end
        else:
            yield Marker(numbers, start, end)


def _numbers(listed: str) -> tuple[int, ...]:
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[-–—] ?(\d+))?", listed):
        run = range(int(first), int(last or first) + 1)
        if not 0 < len(run) <= WIDEST_RANGE:
            return ()
        numbers += run
    return tuple(dict.fromkeys(numbers))


def _reference_lists(
    text: str, markers: list[Marker]
) -> tuple[set[Marker], list[Span], list[SourceLine]]:
    """The markers that stand in no sentence, the text that goes with them, and the source lines."""
    lines: list[SourceLine] = []
    listed: set[Marker] = set()
    spans: list[Span] = []
    cited: set[int] = set()
    starts = [marker.start for marker in markers]
    headed = False
    for line in _LINE.finditer(text):
        if line[0].isspace():
            continue
        own = markers[bisect_left(starts, line.start()) : bisect_left(starts, line.end())]
        numbers = {n for marker in own for n in marker.numbers}
        bullet = _BULLET.match(line[0])
        opening = line.start() + (bullet.end() if bullet else 0)
        leads = bool(own) and own[0].start == opening
        rest = blank(line[0], ((m.start - line.start(), m.end - line.start()) for m in own))
        label = _REFERENCES.match(rest)
        is_bare = not re.search(r"\w", rest[label.end() if label else 0 :].replace("and", ""))
        if is_bare and (label or (own and "|" not in rest)):
            headed = not own
            if own and lines and _is_blank(text, lines[-1].markers[-1].end, own[0].start):
                last = lines.pop()  # one list, with a marker on each line
                lines.append(SourceLine(last.markers + own, last.repeats and numbers <= cited))
            elif own:
                lines.append(SourceLine(own, numbers <= cited))
            listed.update(own)
            spans.append(line.span())
        elif (
            (label and (own or "://" in rest))
            or (headed and (leads or opening > line.start() or "://" in rest))
            or (leads and "://" in line[0])
            or (leads and text.startswith(":", own[0].end) and numbers <= cited)
            or (leads and numbers <= cited and not rest.rstrip().endswith((".", "。")))
        ):
            listed.update(own)
            spans.append(line.span())
        else:
            headed = False
            cited |= numbers
    return listed, spans, lines


def _is_blank(text: str, start: int, end: int) -> bool:
    return not any(map(str.isalpha, text[start:end]))


def _code_blocks(answer: str) -> list[Span]:
    if not re.search(r"```|~~~|^(?: {4}|\t)", answer, re.MULTILINE):
        return []
    from markdown_it import MarkdownIt

    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", answer)
    starts = [0, *accumulate(map(len, lines))]
    return [
        (starts[token.map[0]], starts[token.map[1]])
        for token in MarkdownIt().disable("inline").parse(answer)
        if token.type in ("fence", "code_block") and token.map
    ]


def blank(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """The text with some spans overwritten, so that every offset still holds."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = [c if c == "\n" else filler for c in text[start:end]]
    return "".join(characters)
