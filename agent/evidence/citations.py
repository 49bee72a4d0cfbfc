"""Checking each citation of an answer against what its source says, with no model."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache

from agent.events import Citation
from agent.evidence.links import link_to
from agent.evidence.markers import Claim, Clause, claims
from agent.evidence.sources import Source
from agent.evidence.support import Details, Match, Reading
from agent.evidence.words import language, terms

FOUND_ABOVE = 0.25  # how closely a passage must match a claim
SHARED_ABOVE = 0.15  # when other sources bear part of the claim
RELATED_ABOVE = 0.5  # when the model did not cite the source itself
SAME_WORDS_ABOVE = 0.75  # when the languages seem to differ

Verdict = tuple[bool | None, str]  # found, and the reason
Matcher = Callable[[int, str], Match]


def check(
    answer: str, sources: Mapping[int, Source], *, related: Collection[int] = ()
) -> list[Citation]:
    """One citation for each number in each marker of an answer, in order.

    An answer with no marker gets, for each sentence that has one, a passage from the sources
    numbered in `related`.
    """
    reading = cache(lambda n: Reading(sources[n]))
    match = cache(lambda n, text: Match(reading(n), text))

    def readable(n: int) -> bool:
        return n in sources and reading(n).has_text

    found = claims(answer)
    if not any(clause.markers for claim in found for clause in claim.clauses):
        return list(_related(answer, found, list(filter(readable, related)), match))

    citations = []
    for claim in found:
        *cited, tail = claim.clauses
        everyone = list(filter(readable, _numbers(*cited)))
        for clause in cited:
            group = list(filter(readable, _numbers(clause)))
            topic = f"{clause.text} {tail.text}"
            if len(terms(topic)) < 3:
                topic = claim.text
            parts = [(clause.text, group), (tail.text, everyone)]
            for marker in clause.markers:
                for n in marker.numbers:
                    span = marker.start, marker.end
                    if readable(n):
                        details = _details(n, topic, parts, match)
                        verdict = _judge(claim.text, match(n, topic), details, len(group) > 1)
                        citations.append(_cite(n, claim, span, verdict, match(n, topic), details))
                    else:
                        citations.append(_unreadable(n, claim, span, sources.get(n)))
    return citations


def _numbers(*clauses: Clause) -> list[int]:
    return list(dict.fromkeys(n for c in clauses for marker in c.markers for n in marker.numbers))


def _details(n: int, topic: str, parts: list[tuple[str, list[int]]], match: Matcher) -> Details:
    """A source's details, less those that another source cited for the same words supplies."""
    own = match(n, topic).details(" | ".join(text for text, _ in parts))
    supplied = {
        detail
        for text, numbers in parts
        for other in numbers
        if other != n and own.missing + own.converted
        for detail in match(other, topic).details(text).present
        # A source that has only a different figure disagrees, whatever the other says.
        if own.has_figure or detail not in own.contradicted
    }
    return own.without(supplied)


def _judge(claim: str, match: Match, details: Details, shared: bool) -> Verdict:
    if not match.terms:
        return None, "the sentence has nothing to look for"
    languages = {language(claim), match.reading.language}
    if len(languages - {None}) == 2 and match.closeness() < SAME_WORDS_ABOVE:
        return None, "the source is in another language"
    if details.missing:
        return False, f"the source does not have {details.missing[0]}"
    if details.converted:
        return None, f"the source gives {details.converted[0]} in another unit"
    if match.closeness() < (SHARED_ABOVE if shared or details.has_figure else FOUND_ABOVE):
        return False, "nothing in the source comes close to this"
    return True, ""


def _related(
    answer: str, found: list[Claim], numbers: list[int], match: Matcher
) -> Iterator[Citation]:
    for claim in found:
        # Headings, questions, lead-ins and the assistant's remarks about itself claim nothing.
        aside = answer[claim.start] == "#" or re.search(r"^I\b|[?？:：]$", claim.text)
        if aside or not numbers or len(terms(claim.text)) < 2:
            continue
        n = max(numbers, key=lambda n: match(n, claim.text).closeness())
        best = match(n, claim.text)
        if best.closeness() >= RELATED_ABOVE:
            details = best.details(claim.text)
            verdict = _judge(claim.text, best, details, shared=False)
            citation = _cite(n, claim, (claim.end, claim.end), verdict, best, details)
            yield citation.model_copy(update={"related": True})


def _cite(
    n: int, claim: Claim, span: tuple[int, int], verdict: Verdict, match: Match, details: Details
) -> Citation:
    sentence, passage = match.passage(details)
    return Citation(
        n=n,
        claim=claim.text,
        start=span[0],
        end=span[1],
        found=verdict[0],
        reason=verdict[1],
        passage=passage.text,
        page=passage.page,
        link=link_to(match.reading.source.url, sentence, passage.page),
    )


def _unreadable(n: int, claim: Claim, span: tuple[int, int], source: Source | None) -> Citation:
    return Citation(
        n=n,
        claim=claim.text,
        start=span[0],
        end=span[1],
        found=False,
        reason="the source could not be read" if source else f"there is no source {n}",
        passage="",
        link=link_to(source.url, "", None) if source else "",
    )
