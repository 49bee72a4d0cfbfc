"""The sentences of one source that come nearest to one claim."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from agent.evidence.figures import Figure, figures
from agent.evidence.index import Passage, best_first
from agent.evidence.sentences import plain
from agent.evidence.sources import Source
from agent.evidence.weekdays import WeekdayIndex
from agent.evidence.words import language, terms

NEAREST = 40  # sentences
LONG_CLAIM = 10  # terms
RETOLD_BELOW = 0.6  # closeness
SAYS_ABOVE = 0.4  # the share of a claim's weight in one sentence
PASSAGE_TOKENS = 110

ELSEWHERE = "the source has {}, but perhaps about something else"

_FOOTNOTE = re.compile(r"\[\d{1,3}\]")
# Words that tie a sentence into an answer, which its source has no need of.
_CONNECTIVE = re.compile(
    r"\b(?:however|moreover|furthermore|additionally|therefore|thus|although|though|despite|since"
    r"|meanwhile|overall|finally|notably|according|including|in (?:addition|summary|conclusion)"
    r"|for (?:example|instance)|as well)\b",
    re.IGNORECASE,
)
_DENIAL = re.compile(r"(?:\b(?:not|no|never|cannot)|n['’]t) (?!only|just)(\w+(?: \w+){0,2})")
_SCALE_NOTE = r"\(\W?(?:[mk]|[mb]n|000s?)\)|[($€£] ?(?:m|b)illions?\b|\bin (?:thousand|[mb]illion)s"
_RELATIVE_TIME = (
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|tonight|ago"
    r"|(?:this|last|next) (?:year|month|week))\b"
)


class Detail(NamedTuple):
    """A figure, name or quotation, and how it fares in a source."""

    text: str
    found: bool | None
    doubt: str = "the source may only imply {}"  # why `found` is None
    sentences: tuple[int, ...] = ()  # where a figure is, or what stands in the detail's place

    @property
    def reason(self) -> str:
        return (self.doubt if self.found is None else "the source does not have {}").format(
            self.text
        )


class Reading:
    """A source, prepared once for all the claims that cite it."""

    def __init__(self, source: Source) -> None:
        self.source = source
        # The title, date and address say things too, but are never shown as the passage.
        about = f"{source.title}\n|{source.date or ''}\n|{source.url}"
        self.index = WeekdayIndex([source.text, about])
        self.has_text = len(self.index) > 0 and self.in_text(0)
        self._figures: dict[int, list[Figure]] = {}

    def in_text(self, i: int) -> bool:
        return self.index.document(i) == 0

    def figures(self, i: int) -> list[Figure]:
        if i not in self._figures:
            self._figures[i] = figures(plain(_FOOTNOTE.sub("", self.index.sentences[i])))
        return self._figures[i]

    @cached_property
    def speaks_of_now(self) -> bool:
        """Whether it dates things from the day of writing, as news does."""
        return bool(self.index.matching(_RELATIVE_TIME))

    @cached_property
    def has_scale_note(self) -> bool:
        """Whether it says that some figures are in thousands or millions, as "($m)" does."""
        return bool(self.index.matching(_SCALE_NOTE))

    @cached_property
    def language(self) -> str | None:
        middle = len(self.source.text) // 2
        return language(self.source.text[:1500] + self.source.text[middle : middle + 1500])


class Match:
    """How a claim's words fall in a source."""

    def __init__(self, reading: Reading, claim: str) -> None:
        self.reading = reading
        self.index = reading.index
        self.terms = terms(_CONNECTIVE.sub("", claim))
        self.known = {term for term in self.terms if self.index.holding(term)}
        self.scores = self.index.scores(self.terms)
        self.nearest = self._best_in_text(self.scores)
        # The share of the claim's weight that lies in and around the nearest sentence.
        self.closeness = (
            self.scores[self.nearest[0]] / self.weight(self.terms) if self.nearest else 0
        )
        # A long sentence in its writer's own words may add what a page takes for granted.
        self.is_retelling = len(self.terms) >= LONG_CLAIM and self.closeness < RETOLD_BELOW

    def weight(self, some: Iterable[str]) -> float:
        return math.fsum(map(self.index.weight, some))

    def shared(self, i: int) -> set[str]:
        """The claim's terms that a sentence has."""
        return {term for term in self.known if i in self.index.holding(term)}

    def saying(self, rest: set[str]) -> list[int]:
        """The sentence with most of some terms, if that is enough; of equals, the nearest."""
        held = {i: self.weight(self.shared(i) & rest) for i in self.nearest}
        best = sorted(held, key=lambda i: -held[i])[:1]
        return [i for i in best if held[i] >= SAYS_ABOVE * self.weight(rest)]

    def is_foreign(self, claim: str) -> bool:
        """Whether the languages seem to differ, and the source lacks most of the claim's words."""
        said, languages = self._said(claim), {language(claim), self.reading.language} - {None}
        return len(languages) == 2 and len(said & self.known) <= len(said) / 2

    def figures(self) -> Iterator[Figure]:
        """The figures that lie nearest to the claim's words."""
        for i in best_first({i: self.scores.get(i, 0) for i in self.index.matching(r"\d+")}, 20):
            yield from self.reading.figures(i)

    def anchoring(self, claim: str) -> float:
        """The share of a claim's names and digits in the source. With none, that of its words."""
        fixed = set(self.terms) - self._said(claim)
        return (len(fixed & self.known) + len(self.known) / len(self.terms)) / (len(fixed) + 1)

    def has_only_names(self, claim: str) -> bool:
        """Whether the source has none of what is said about those who are named."""
        said = self._said(claim)
        return bool(said) and self.known.isdisjoint(said)

    def _said(self, claim: str) -> set[str]:
        said = terms(" ".join(word for word in claim.split() if not word[0].isupper()))
        return {term for term in said if term in self.terms and not term[0].isdigit()}

    def may_be_opposite(self, claim: str) -> bool:
        """Whether the nearest sentences deny a word that the claim affirms, or the reverse."""
        denied: set[str] = set()
        affirmed: set[str] = set()
        for i in self.nearest[:3]:
            denials = _denied(self.index.sentences[i])
            denied |= denials & self.known
            affirmed |= set() if denials else self.shared(i)
        ours = _denied(claim)
        return bool(ours & affirmed and not denied) if ours else bool(denied - affirmed)

    def passage(self, preferred: Iterable[int]) -> tuple[str, Passage]:
        """The sentence to point at, if there is one, and the passage around it."""
        centres = self._best_in_text(preferred) or self.nearest
        # With no word in common, the beginning shows what the source is about.
        run = self.index.grow(centres[0] if centres else 0, PASSAGE_TOKENS, self.scores)
        if centres and run.start and self.index.same_table(run.start - 1, run.start):
            run = range(centres[0], centres[0] + 1)  # without a header, more rows only hide it
        return self.index.sentences[centres[0]] if centres else "", self.index.passage(run)

    def _best_in_text(self, sentences: Iterable[int]) -> list[int]:
        in_text = filter(self.reading.in_text, sentences)
        return best_first({i: self.scores.get(i, 0.0) for i in in_text}, NEAREST)


def _denied(text: str) -> set[str]:
    return {term for denied in _DENIAL.findall(text) for term in terms(denied)[:1]}
