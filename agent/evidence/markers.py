"""Finding the citation markers in an answer, and the claim that each belongs to."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from agent.evidence.sentences import Span, plain, sentences

LONGEST_CLAIM = 1000  # characters; a model that runs on without a full stop is cut here
WIDEST_RANGE = 20  # [1-100] is an interval, not a hundred sources
PROSE = -1  # the depth of a line that is neither a heading nor in a list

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
# A marker after a full stop ends the sentence, even after "grade A." or before "iPhones".
_CLOSING_MARKER = re.compile(r"[.!?] ?\0+(?= [a-z]?[A-Z])")
_HEADER_ROW = re.compile(r"^.*(?=\n[ |:]*-[-: ]*\|[-|: ]*$)", re.MULTILINE)
_BULLET = re.compile(r"\s*(?:[-*+•]\s+|\d+[.)]\s+)?[*_]*")


@dataclass(frozen=True)
class Marker:
    numbers: tuple[int, ...]
    start: int
    end: int


@dataclass(frozen=True)
class Clause:
    """The words of a claim up to a group of markers, or after the last group."""

    text: str
    markers: list[Marker]


@dataclass(frozen=True)
class Claim:
    """A sentence, list item, table row or header cell of an answer, as plain text."""

    text: str
    start: int
    end: int
    clauses: list[Clause]
    # The uncited items or cells that it heads, each after its row's label, if it has one.
    under: list[tuple[str, str]] = field(default_factory=list)


def claims(answer: str) -> list[Claim]:
    """Every claim of an answer, in order, with the markers that cite it."""
    prose = _blank(answer, _code_blocks(answer))
    visible = _blank(prose, (match.span() for match in _LITERAL.finditer(prose)), "x")
    markers = list(_markers(visible))
    listed, labels = _reference_lists(visible, markers)
    markers = [marker for marker in markers if marker not in listed]
    prose = _blank(prose, labels)
    # NUL stands in for a marker, so that it can take the space before it along when it goes.
    marked = _blank(prose, ((marker.start, marker.end) for marker in markers), "\0")

    broken = _CLOSING_MARKER.sub(lambda match: match[0][:-1] + "\f", marked).replace("\0", " ")
    broken = _HEADER_ROW.sub(lambda row: re.sub(r"(?<=.)\|", "\f", row[0]), broken)
    spans = [s for s in sentences(broken, LONGEST_CLAIM) if re.search(r"\w", marked[slice(*s)])]
    if markers and not spans:
        spans = [(0, 0)]
    owned: list[list[Marker]] = [[] for _ in spans]
    for marker in markers:
        owned[_owner(marked, spans, marker)].append(marker)
    found = [_claim(marked, span, own) for span, own in zip(spans, owned, strict=True)]
    _nest(marked, found)
    return found


def _nest(marked: str, found: list[Claim]) -> None:
    """Puts what cites nothing under the cited heading, lead-in or header cell above it."""
    leads: list[tuple[int, Claim]] = []
    columns: dict[int, Claim] = {}
    previous = 0
    for claim in found:
        start = marked.rfind("\n", 0, claim.start) + 1
        line, is_cited = marked[start:].partition("\n")[0], len(claim.clauses) > 1
        depth = _depth(line)
        # Prose after a list has left the list's heading behind.
        leads = [lead for lead in leads if lead[0] < depth and not depth == PROSE < previous]
        previous, columns = depth, columns if "|" in line else {}
        if _HEADER_ROW.match(marked, start):
            columns |= {line.count("|", 0, claim.start - start + 1): claim} if is_cited else {}
        elif columns:
            for n, cell in enumerate(line.split("|")):
                if n in columns and "\0" not in cell and re.search(r"\w", cell):
                    columns[n].under.append((plain(line).partition("|")[0], plain(cell)))
        elif is_cited and not re.search(r"[.!?。]$", claim.text):
            leads.append((depth, claim))
        elif leads and depth >= PROSE and "\0" not in line and not claim.text.endswith((":", "?")):
            leads[-1][1].under.append(("", claim.text))


def _depth(line: str) -> int:
    """Headings come first, then bold lines and cited lead-ins, prose, and lists by their indent."""
    if item := re.match(r"(\s*)(?:([-*+•] )|\d+[.)] |\|)", line):
        return 2 * len(item[1]) + bool(item[2])
    if heading := re.match(r"#{1,6}(?= )", line):
        return len(heading[0]) - 9
    return PROSE - bool(re.fullmatch(r"\*\*[^*]+\*\*[\0: ]*|.*(?:\0:|: ?\0+) *", line))


def _owner(marked: str, spans: list[Span], marker: Marker) -> int:
    """A marker belongs to the sentence before it, unless it opens a line that goes on."""
    after = bisect_left(spans, (marker.start, 0))
    if after < len(spans) and "\n" not in marked[marker.end : spans[after][0]]:
        line = marked.rfind("\n", 0, marker.start) + 1
        if not after or spans[after - 1][1] <= line:
            return after
    return max(0, after - 1)


def _claim(marked: str, span: Span, markers: list[Marker]) -> Claim:
    def words(start: int, end: int) -> str:
        return plain(
            re.sub(r"(?<!\s)\s*(?:\(\0[\0,; ]*\)|\0+(?:[,; ]+\0+)*)", "", marked[start:end])
        )

    clauses: list[Clause] = []
    at, end = span
    for marker in markers:
        before = words(at, min(end, marker.start))
        if clauses and not re.search(r"\w", before.removeprefix("and")):
            clauses[-1].markers.append(marker)
        else:
            clauses.append(Clause(before, [marker]))
        at = max(at, marker.end)
    clauses.append(Clause(words(at, end), []))
    return Claim(words(*span), *span, clauses)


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


def _reference_lists(text: str, markers: list[Marker]) -> tuple[set[Marker], list[Span]]:
    """The markers that only list sources, and the text that goes with them."""
    listed: set[Marker] = set()
    spans: list[Span] = []
    cited: set[int] = set()
    starts = [marker.start for marker in markers]
    headed = False
    for line in re.finditer(r".+", text):
        if line[0].isspace():
            continue
        own = markers[bisect_left(starts, line.start()) : bisect_left(starts, line.end())]
        numbers = {n for marker in own for n in marker.numbers}
        bullet = _BULLET.match(line[0])
        opening = line.start() + (bullet.end() if bullet else 0)
        leads = bool(own) and own[0].start == opening
        rest = _blank(line[0], ((m.start - line.start(), m.end - line.start()) for m in own))
        label = _REFERENCES.match(rest)
        if label and not re.search(r"\w", rest[label.end() :].replace("and", "")):
            headed = True
            if numbers <= cited:  # otherwise "Source: [1]" cites the sentence before it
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
    return listed, spans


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


def _blank(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """The text with some spans overwritten, so that every offset still holds."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = [c if c == "\n" else filler for c in text[start:end]]
    return "".join(characters)
