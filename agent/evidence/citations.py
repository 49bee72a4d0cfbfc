"""Checking each citation of an answer against what its source says, with no model."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import chain

from agent.events import Citation
from agent.evidence.details import details
from agent.evidence.differences import is_difference
from agent.evidence.figures import figures
from agent.evidence.links import link_to
from agent.evidence.markers import Claim, Clause, claims
from agent.evidence.match import Detail, Match, Reading
from agent.evidence.names import has_name, names
from agent.evidence.slots import CLAUSE_BREAK
from agent.evidence.sources import Source
from agent.evidence.words import is_unspaced, terms

# The support that a claim needs. The more sentences, the more of its words match by chance.
PAGE_BAR = 0.4  # to be found
DEFENCE_BAR = 0.48  # not to be marked
WHOLE_PAGE = 40  # sentences; for fewer, the bars fall towards a third of that
EXCERPT_BAR = 0.3  # below it, a source too short to mark is not called found either
# The share of each bar that is asked for when other sources bear part of the claim, or when its
# script has no spaces, so that many terms straddle two words and match nothing.
PARTLY = 0.6
DOUBT = 0.1  # the cost of each detail that the source may only imply
# How close a passage must come to a claim:
FOUND_ABOVE = 0.25  # or else its words are only scattered over the page
RELATED_ABOVE = 0.5  # when the model did not cite the source itself
OPPOSITE_ABOVE = 0.6  # for a "not" on one side only to matter

WORKED_OUT = "{} seems to be worked out from other figures"
NOTHING_CLOSE = "nothing in the source comes close to this"


def check(
    answer: str, sources: Mapping[int, Source], *, related: Collection[int] = ()
) -> list[Citation]:
    """One citation for each number in each marker of an answer, in order.

    An answer with no marker gets, for each sentence that has one, a passage from the sources
    numbered in `related`.
    """
    checker, found = _Checker(sources), claims(answer)
    if any(clause.markers for claim in found for clause in claim.clauses):
        each = (checker.closing(c) if c.above else checker.cited(c) for c in found)
        return sorted(chain.from_iterable(each), key=lambda citation: citation.start)
    # Headings, questions, lead-ins and the assistant's remarks about itself claim nothing.
    stated = [
        c for c in found if answer[c.start] != "#" and not re.search(r"^I\b|[?？:：]$", c.text)
    ]
    return [citation for claim in stated for citation in checker.related(claim, related)]


class _Checker:
    """Reads each source at most once, and only if it is cited."""

    def __init__(self, sources: Mapping[int, Source]) -> None:
        self.sources = sources
        self.reading = cache(lambda n: Reading(sources[n]))
        self.match = cache(lambda n, topic: Match(self.reading(n), topic))
        self.details = cache(lambda n, topic, text: details(self.match(n, topic), text))

    def readable(self, n: int) -> bool:
        return n in self.sources and self.reading(n).has_text

    def cited(self, claim: Claim) -> Iterator[Citation]:
        """A source answers for the words before its marker, and with all others for the rest."""
        *clauses, tail = claim.clauses
        for clause in clauses:
            topic = f"{clause.text} {tail.text}"
            if len(terms(topic)) < 3:
                topic = claim.text
            group = self._numbers([clause])
            parts = [(clause.text, group), (tail.text, self._numbers(clauses))]
            for marker in clause.markers:
                for n in marker.numbers:
                    citation = _blank(n, claim, marker.start, marker.end)
                    if self.readable(n):
                        own = self._own_details(n, topic, parts)
                        citation = _fill(citation, self.match(n, topic), own, len(group) > 1)
                        yield self._with_items(citation, claim, group) if claim.under else citation
                    elif n in self.sources:
                        link = link_to(self.sources[n].url, "", None)
                        reason = "the source could not be read"
                        yield citation.model_copy(update={"reason": reason, "link": link})
                    else:
                        yield citation.model_copy(update={"reason": f"there is no source {n}"})

    def closing(self, line: Claim) -> Iterator[Citation]:
        """Each sentence falls to the source that suits it best. A source takes its worst label."""
        markers, tail = line.clauses[0].markers, Clause("", [])
        texts = [text for text in line.above if terms(text)] or line.above
        rows = [
            list(self.cited(replace(line, text=text, clauses=[Clause(text, markers), tail])))
            for text in texts
        ]
        best = [max(map(self._fit, row)) for row in rows]
        for column in zip(*rows, strict=True):
            own = [c for c, fit in zip(column, best, strict=True) if self._fit(c) == fit]
            yield min(own, key=_rank) if own else max(column, key=self._fit)

    def _fit(self, citation: Citation) -> tuple[bool, float]:
        """A source that has the sentence, or else the one that comes closest to it."""
        n = citation.n
        closeness = self.match(n, citation.claim).closeness if self.readable(n) else -1
        return bool(citation.found), closeness

    def related(self, claim: Claim, numbers: Collection[int]) -> Iterator[Citation]:
        matches = {n: self.match(n, claim.text) for n in numbers if self.readable(n)}
        if matches:
            n, match = max(matches.items(), key=lambda item: item[1].closeness)
            if len(match.known) >= 2 and match.closeness >= RELATED_ABOVE:
                citation = _blank(n, claim, claim.end, claim.end, related=True)
                yield _fill(citation, match, details(match, claim.text), shared=False)

    def _with_items(self, lead: Citation, claim: Claim, group: set[int]) -> Citation:
        """A heading's citation is as good as the worst of the items under it."""
        judged = []
        for label, item in claim.under:
            topic = " ".join(f"{claim.text} {label} {item}".split())
            own = self._own_details(lead.n, topic, [(item, group)])
            citation = lead.model_copy(update={"claim": topic})
            judged.append(_fill(citation, self.match(lead.n, item), own, len(group) > 1))
        if lead.reason != NOTHING_CLOSE and terms(claim.text):
            judged.append(lead)
        elif len(terms(claim.text)) > 2:  # more than a label such as "Key facts"
            judged.append(
                lead.model_copy(update={"found": None, "reason": "the lead-in was not found"})
            )
        return min(judged, key=_rank)

    def _numbers(self, clauses: list[Clause]) -> set[int]:
        cited = {n for clause in clauses for marker in clause.markers for n in marker.numbers}
        return set(filter(self.readable, cited))

    def _own_details(self, n: int, topic: str, parts: list[tuple[str, set[int]]]) -> list[Detail]:
        """A source's details, less the lacking ones that a source cited with it supplies."""
        own = [(d, text, group) for text, group in parts for d in self.details(n, topic, text)]
        has_figure = any(detail.found and detail.sentences for detail, _, _ in own)

        def excused(detail: Detail, text: str, group: set[int]) -> bool:
            # A source that has only a different figure disagrees, whatever the others say.
            disagrees = detail.found is False and detail.sentences and not has_figure
            able = (m for m in group - {n} if not self._is_misplaced(detail, text, n, m))
            others = (d for other in able for d in self.details(other, topic, text))
            return not disagrees and any(d.found and d.text == detail.text for d in others)

        def worked_out(detail: Detail, text: str, group: set[int]) -> Detail:
            given = (figure for m in group for figure in self.match(m, topic).figures())
            lacking = [] if detail.found else [f for f in figures(text) if f.label == detail.text]
            is_gap = any(is_difference(figure, text, given) for figure in lacking)
            return Detail(detail.text, None, WORKED_OUT) if is_gap else detail

        return [worked_out(*each) for each in own if each[0].found or not excused(*each)]

    def _is_misplaced(self, detail: Detail, text: str, n: int, other: int) -> bool:
        """Whether a figure from the other source is said of something that only n is about."""
        clause = next((c for c in CLAUSE_BREAK.split(text) if detail.text in c), "")
        kinds = [figure.kind for figure in figures(clause)]
        # "Lasts 17 hours instead of 10 hours" speaks of two things.
        is_alone = any(kinds.count(figure.kind) == 1 for figure in figures(detail.text))
        named = names(clause) if is_alone else []
        ours, theirs = (partial(has_name, self.reading(m).index) for m in (n, other))
        is_ours = bool(named) and all(map(ours, named)) and not any(map(theirs, named))
        has_own = any(theirs(name) and not ours(name) for name in names(text))
        return is_ours and (has_own or bool(detail.sentences))


def _rank(citation: Citation) -> int:
    return (False, None, True).index(citation.found)


def _blank(n: int, claim: Claim, start: int, end: int, related: bool = False) -> Citation:
    return Citation(
        n=n, claim=claim.text, passage="", found=False, start=start, end=end, related=related
    )


def _fill(citation: Citation, match: Match, own: list[Detail], shared: bool) -> Citation:
    found, reason = _judge(citation.claim, match, own, shared)
    # Show the figure that contradicts the claim, or else those that bear it out.
    telling = [d for d in own if d.found is False and d.sentences] or own
    sentence, passage = match.passage(i for detail in telling for i in detail.sentences)
    return citation.model_copy(
        update={
            "found": found,
            "reason": reason,
            "passage": passage.text,
            "page": passage.page,
            "link": link_to(match.reading.source.url, sentence, passage.page),
        }
    )


def _judge(claim: str, match: Match, own: list[Detail], shared: bool) -> tuple[bool | None, str]:
    if not match.terms:
        return None, "the sentence has nothing to look for"
    if match.is_foreign(claim):
        return None, "the source is in another language"
    if missing := [detail for detail in own if detail.found is False]:
        return False, missing[0].reason
    unclear = [detail for detail in own if detail.found is None]
    doubts = "; ".join(dict.fromkeys(detail.reason for detail in unclear))
    if any(detail.doubt == WORKED_OUT for detail in unclear):
        return None, doubts
    has_figure = any(detail.sentences for detail in own)
    # A figure in its place is worth one more word, which it may not share: "ten" and "10".
    coverage = (len(match.known) + has_figure) / len(match.terms)
    support = (match.closeness + coverage) / 2 - DOUBT * sum(not d.sentences for d in unclear)
    # A paraphrase changes the verbs and keeps the names, so these count in a claim's defence.
    defence = (2 * support + match.anchoring(claim)) / 3
    part = PARTLY if shared or any(map(is_unspaced, match.terms)) else 1
    scale = part * min(1, (1 + 2 * len(match.index) / WHOLE_PAGE) / 3)
    is_loose, is_bare = support < PAGE_BAR * scale, not has_figure and len(names(claim)) < 2
    if defence < DEFENCE_BAR * scale or (match.has_only_names(claim) and (is_loose or is_bare)):
        return False, NOTHING_CLOSE
    if unclear:
        return None, doubts
    is_scattered = match.closeness < FOUND_ABOVE * part
    if is_loose or is_scattered or (support < EXCERPT_BAR * part and not has_figure):
        return None, "the source puts it in other words, if at all"
    if match.closeness > OPPOSITE_ABOVE and match.may_be_opposite(claim):
        return None, "the passage may say the opposite"
    return True, ""
