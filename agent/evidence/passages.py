"""Choosing the passages of some documents that best answer some queries, within a budget."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from agent.evidence.index import Index, Passage
from agent.evidence.words import terms, words

__all__ = ["Passage", "Selection", "best_passages"]

LONGEST_PASSAGE = 130  # tokens
GOOD_MATCH = 0.6  # of the best score
WEAK_BELOW = 0.4  # of the weight of a query's terms
SAME_ABOVE = 0.8  # of a sentence's pairs of words

_PAGES = re.compile(
    r"\b(?:pages?|pp?\.|pg\.?)\s*(\d{1,5})(?:\s*(-|–|to|and|,)\s*(\d{1,5}))?\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Selection:
    passages: list[Passage]  # best first
    weak: bool  # they cover little of what was asked


def best_passages(texts: Sequence[str], queries: Sequence[str], tokens: int) -> Selection:
    """The passages that best match the queries, and together fit in `tokens`."""
    index = Index(texts)
    basket = _Basket(index, tokens)
    size = min(LONGEST_PASSAGE, tokens // max(3, len(queries)))
    pickers, coverage = [], []
    for query in dict.fromkeys(queries):
        asked = terms(query)
        scores = index.scores(asked)
        if named := _named_pages(index, query):
            pickers.append(_pick_pages(basket, named, scores, size))
            coverage.append(1.0)
        elif scores:
            pickers.append(_pick_matches(basket, scores, size))
            coverage.append(max(scores.values()) / sum(map(index.weight, asked)))
    if not pickers:
        documents = groupby(range(len(index)), key=lambda i: index.places[i][0])
        pickers = [_pick_in_order(basket, list(numbers)) for _, numbers in documents]
    while pickers:  # in turns, so that each gets its share
        pickers = [picker for picker in pickers if next(picker, False)]
    return Selection(basket.passages(), weak=max(coverage, default=0.0) < WEAK_BELOW)


class _Basket:
    """The sentences chosen so far, and the tokens left."""

    def __init__(self, index: Index, tokens: int) -> None:
        self.index = index
        self.left = tokens
        self.runs: list[range] = []
        self.taken: set[int] = set()

    def add(self, run: range) -> bool:
        """Take a run of sentences if it fits, joining it to those that it touches."""
        places = self.index.places
        touching = [
            other
            for other in self.runs
            if (other.stop == run.start or other.start == run.stop)
            and places[other.start] == places[run.start]
        ]
        parts = [run, *touching]
        joined = range(min(part.start for part in parts), max(part.stop for part in parts))
        cost = self.index.tokens(joined) - sum(map(self.index.tokens, touching))
        if cost > self.left:
            return False
        rank = self.runs.index(touching[0]) if touching else len(self.runs)
        self.runs = [other for other in self.runs if other not in touching]
        self.runs.insert(rank, joined)
        self.taken.update(run)
        self.left -= cost
        return True

    def passages(self) -> list[Passage]:
        return [self.index.passage(run) for run in self.runs]


def _pick_matches(basket: _Basket, scores: dict[int, float], size: int) -> Iterator[bool]:
    index = basket.index
    ranked = sorted(scores, key=lambda i: (-scores[i], i))[:200]
    seen: list[set[tuple[str, str]]] = []
    for centre in ranked:
        if centre in basket.taken:
            continue
        found = words(index.sentences[centre])
        pairs = set(zip(found, found[1:]))
        if any(len(pairs & other) > SAME_ABOVE * len(pairs) for other in seen):
            continue
        seen.append(pairs)
        if basket.add(index.grow(centre, min(size, basket.left), scores, basket.taken)):
            yield True


def _pick_pages(
    basket: _Basket, named: list[int], scores: dict[int, float], size: int
) -> Iterator[bool]:
    return _pick_in_order(basket, named)


def _pick_in_order(basket: _Basket, numbers: list[int]) -> Iterator[bool]:
    for i in numbers:
        if i not in basket.taken:
            if not basket.add(range(i, i + 1)):
                return
            yield True


def _named_pages(index: Index, query: str) -> list[int]:
    """The sentences of the pages that a query asks for by number."""
    pages: set[int] = set()
    for first, joint, last in _PAGES.findall(query):
        if joint.lower() in ("-", "–", "to"):
            pages.update(range(int(first), int(last) + 1))
        pages.update(int(number) for number in (first, last) if number)
    return [i for i, (_, page) in enumerate(index.places) if page and page in pages]
