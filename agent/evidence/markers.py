"""Cutting an answer into claims, and finding those that each marker answers for."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field

from agent.evidence.notation import Marker, SourceLine, blank, read_markers
from agent.evidence.numbering import row_numbers, without_label
from agent.evidence.sentences import Span, plain, sentences

LONGEST_CLAIM = 1000  # characters; a model that runs on without a full stop is cut here
PROSE = -1  # the depth of a line that is neither a heading nor in a list

# A marker after a full stop ends the sentence, even after "grade A." or before "iPhones".
_CLOSING_MARKER = re.compile(r"[.!?] ?\0+(?= [a-z]?[A-Z])")
_MARKER_GAP = re.compile(r"(?<!\s)\s*(?:\(\0[\0,; ]*\)|\0+(?:[,; ]+\0+)*)")
_HEADER_ROW = re.compile(r"^.*(?=\n[ |:]*-[-: ]*\|[-|: ]*$)", re.MULTILINE)
# Questions, lead-ins and what the assistant says of itself or to the reader.
_REMARK = re.compile(
    r"^(?:I|Let me|Hope|Feel free|Here(?:['’]s| is| are)|Enjoy)\b\D*$"
    r"|^(?:Good|Great) (?:question|luck)\b"
    r"|^(?:Sure|Certainly|Of course|Yes|No)\W*$|\blet me know\b|[?？:：]$"
)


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
    # For a line such as "Source: [1]", the sentences that it answers for.
    above: list[str] = field(default_factory=list)


def claims(answer: str) -> list[Claim]:
    """Every claim of an answer, in order, with the markers that cite it."""
    prose, markers, lines = read_markers(answer)
    prose = blank(prose, row_numbers(prose))
    # NUL stands in for a marker, so that it can take the space before it along when it goes.
    marked = blank(prose, ((marker.start, marker.end) for marker in markers), "\0")

    broken = _CLOSING_MARKER.sub(lambda match: match[0][:-1] + "\f", marked).replace("\0", " ")
    broken = _HEADER_ROW.sub(lambda row: re.sub(r"(?<=.)\|", "\f", row[0]), broken)
    spans = [s for s in sentences(broken, LONGEST_CLAIM) if re.search(r"\w", marked[slice(*s)])]
    if markers and not spans:
        spans = [(0, 0)]
    owned: list[list[Marker]] = [[] for _ in spans]
    for marker in markers:
        owned[_owner(marked, spans, marker)].append(marker)
    found = [_claim(marked, span, own) for span, own in zip(spans, owned, strict=True)]
    nested = _nest(marked, found)
    closing = _closing(marked, [claim for claim in found if claim.start not in nested], lines)
    return sorted(found + closing, key=lambda claim: claim.start)


def _closing(marked: str, found: list[Claim], lines: list[SourceLine]) -> list[Claim]:
    """A claim for each source line, with the uncited text back to the line before."""
    closing: list[Claim] = []
    since = 0
    for line in lines:
        start, end = line.markers[0].start, line.markers[-1].end
        before = [claim for claim in found if since <= claim.start < start]
        above = [c.text for c in before if len(c.clauses) == 1 and _is_statement(marked, c)]
        if line.repeats:  # Uncited words among cited ones are mostly the writer's own comment.
            above = [text for text in above if re.search(r"\d", text)]
        elif not above:
            above = [claim.text for claim in before[-1:]] or (
                closing[-1].above if closing else [""]
            )
        if above:
            clauses = [Clause(above[-1], line.markers), Clause("", [])]
            closing.append(Claim(above[-1], start, end, clauses, above=above))
        since = end
    return closing


def _is_statement(marked: str, claim: Claim) -> bool:
    start = marked.rfind("\n", 0, claim.start) + 1
    line = marked[start:].partition("\n")[0]
    is_heading = line.startswith("#") or (_depth(line) < PROSE and not claim.text.endswith("."))
    is_label = is_heading or _HEADER_ROW.match(marked, start)
    return bool(claim.text) and not is_label and not _REMARK.search(claim.text)


def _nest(marked: str, found: list[Claim]) -> set[int]:
    """Puts what cites nothing under the cited heading, lead-in or header cell above it.

    Returns where those claims start.
    """
    nested = set()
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
                    label = without_label(plain(line)).partition("|")[0]
                    columns[n].under.append((label, plain(cell)))
                    nested.add(claim.start)
        elif is_cited and not re.search(r"[.!?。]$", claim.text):
            leads.append((depth, claim))
        elif leads and depth >= PROSE and "\0" not in line and not claim.text.endswith((":", "?")):
            leads[-1][1].under.extend([("", claim.text)] if claim.text else [])
            nested.add(claim.start)
    return nested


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
        text = plain(_MARKER_GAP.sub("", marked[start:end]))
        return without_label(text) if start == span[0] else text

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
