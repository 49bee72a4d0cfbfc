"""Finding the sentences of some documents that match a question or a claim.

A text is searched only a few times, so scanning it for each term beats building an inverted index.
"""

import heapq
import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from agent.evidence.outline import Outline
from agent.evidence.sentences import sentences
from agent.evidence.words import estimate_tokens, fold, is_unspaced

LONGEST_SENTENCE = 100  # tokens
# What a term is worth to a sentence from 0, 1, 2, ... sentences away.
NEARNESS = (1.0, 0.5, 0.35, 0.25)
ELSEWHERE = 0.15  # and from anywhere else in its document
# A short text cannot show which words are rare, so it counts as this many sentences longer.
PADDING = 30


@dataclass(frozen=True)
class Passage:
    """A stretch of one document, exactly as it stands there."""

    document: int
    start: int
    text: str
    page: int | None


class Index:
    """The sentences of some documents, numbered in reading order."""

    def __init__(self, texts: Sequence[str], longest: int = LONGEST_SENTENCE) -> None:
        self.texts = texts
        self.spans: list[tuple[int, int]] = []
        self.places: list[tuple[int, int]] = []  # each sentence's document and page (0: unpaged)
        self.sentences: list[str] = []
        for document, text in enumerate(texts):
            page = previous = 0
            # A character of Chinese or Thai costs several times one of English.
            characters = longest * len(text) // max(1, estimate_tokens(text))
            for start, end in sentences(text, max(2, characters)):
                page += text.count("\f", previous, start)
                previous = end
                self.spans.append((start, end))
                self.places.append((document, page))
                self.sentences.append(text[start:end])
        self.folded = [fold(sentence) for sentence in self.sentences]
        self._joined = "\f".join(self.folded)
        self._ends = list(accumulate(len(sentence) + 1 for sentence in self.folded))
        self._holding: dict[str, set[int]] = {}

    def __len__(self) -> int:
        return len(self.spans)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.sentences, [document for document, _ in self.places])

    def document(self, i: int) -> int:
        return self.places[i][0]

    def same_table(self, i: int, following: int) -> bool:
        """Whether two neighbouring sentences both lie in rows of one Markdown table."""
        if self.places[i] != self.places[following]:
            return False
        between = self.texts[self.document(i)][self.spans[i][1] : self.spans[following][0]]
        return between == "\n" and self.sentences[i][0] == self.sentences[following][0] == "|"

    def holding(self, term: str) -> set[int]:
        """The sentences that have some form of a term."""
        if term not in self._holding:
            self._holding[term] = self.matching(_pattern(term)) if term in self._joined else set()
        return self._holding[term]

    def matching(self, pattern: str) -> set[int]:
        """The sentences whose folded text matches a regular expression."""
        return {bisect_right(self._ends, m.start()) for m in re.finditer(pattern, self._joined)}

    def weight(self, term: str) -> float:
        """BM25's measure of how rare a term is."""
        return math.log((len(self) + PADDING) / (len(self.holding(term)) + 0.5))

    def scores(self, terms: Iterable[str]) -> dict[int, float]:
        """For each sentence in reach of a term, the weight of the terms in and around it."""
        scores: dict[int, float] = defaultdict(float)
        anywhere: dict[int, float] = defaultdict(float)
        places = self.places
        for term in terms:
            weight, holding = self.weight(term), self.holding(term)
            for document in {places[i][0] for i in holding}:
                anywhere[document] += weight * ELSEWHERE
            reached: set[int] = set()
            for distance, worth in enumerate(NEARNESS):
                ring = {
                    j
                    for i in holding
                    for j in (i - distance, i + distance)
                    if 0 <= j < len(places) and places[j][0] == places[i][0]
                }
                for i in ring - reached:
                    scores[i] += weight * (worth - ELSEWHERE)
                reached |= ring
        return {i: score + anywhere[places[i][0]] for i, score in scores.items()}

    def grow(
        self, centre: int, tokens: int, scores: Mapping[int, float], taken: Container[int] = ()
    ) -> range:
        """A sentence and as many neighbours in its section as fit, the better ones first."""
        first = last = centre
        headings = self.outline.levels
        while True:
            options = [
                (scores.get(i, 0.0), i)
                for i in (first - 1, last + 1)
                if 0 <= i < len(self)
                and i not in taken
                and self.places[i] == self.places[centre]
                # Only a heading runs on into the next, which then is its subsection.
                and (max(i, first) not in headings or min(i, last) in headings)
                and self.tokens(range(min(first, i), max(last, i) + 1)) <= tokens
            ]
            if not options:
                return range(first, last + 1)
            _, best = max(options)
            first, last = min(first, best), max(last, best)

    def passage(self, run: range) -> Passage:
        """The passage that a run of sentences on one page makes."""
        document, page = self.places[run[0]]
        start, end = self.spans[run[0]][0], self.spans[run[-1]][1]
        return Passage(document, start, self.texts[document][start:end], page or None)

    def tokens(self, run: range) -> int:
        return estimate_tokens(self.passage(run).text)


def best_first(scores: Mapping[int, float], most: int) -> list[int]:
    """The sentences with the highest scores; of equals, the earlier."""
    return heapq.nsmallest(most, scores, key=lambda i: (-scores[i], i))


def _pattern(term: str) -> str:
    # The term comes first and looks behind itself, because a literal prefix is found fastest.
    literal = re.escape(term)
    if term[0].isdigit():
        return rf"{literal}(?<!\d{literal})(?!\d)"
    if is_unspaced(term) or len(term) >= 6:  # long stems also count inside compounds
        return literal
    ending = "" if len(term) > 3 else "(?:s|es|ed|ing)?(?![a-z])"
    return rf"{literal}(?<![a-z]{literal}){ending}"
