"""Choosing the passages of some documents that best answer some queries, within a budget."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, pairwise

from agent.evidence.index import LONGEST_SENTENCE, Index, Passage, best_first
from agent.evidence.words import language, terms, words

__all__ = ["Passage", "Selection", "best_passages", "page_ranges"]

PASSAGE_TOKENS = 110
HEADINGS = 2  # shown above a passage: "Removed" means little without "Version 2"
CANDIDATES = 100  # sentences considered for each query, besides each document's best
GOOD_MATCH = 0.6  # of the best score
SAME_ABOVE = 0.8  # the share of a passage's word pairs that another has too
# The share of a query's weight that must lie around its best sentence, by language. It is lower
# where words are heavily inflected, or where many terms straddle two words and match nothing.
WEAK_BELOW = {"en": 0.4, None: 0.35, "THAI": 0.25, "CJK": 0.16, "ja": 0.16, "HANGUL": 0.16}
WEAK_BELOW_OTHERWISE = 0.3

_PAGES = re.compile(
    r"\b(?:pages?|pp?\.|pg\.?)\s*(\d{1,5}(?:\s*(?:-|–|to|and|,)\s*\d{1,5})*)\b", re.IGNORECASE
)


@dataclass(frozen=True)
class Selection:
    passages: list[Passage]  # best first
    weak: bool  # they cover little of what was asked


def best_passages(texts: Sequence[str], queries: Sequence[str], tokens: int) -> Selection:
    """The passages that best match the queries, and together fit in `tokens`."""
    queries = list(dict.fromkeys(queries))
    size = max(1, min(PASSAGE_TOKENS, tokens // max(3, len(queries))))
    index = Index(texts, longest=min(LONGEST_SENTENCE, max(size, 20)))
    basket = _Basket(index, tokens, size)
    pickers, answered = [], 0
    for query in queries:
        if named := _named_pages(index, query):
            scores = index.scores(terms(_PAGES.sub(" ", query)))
            pickers.append(basket.pick(sorted(named, key=lambda i: -scores.get(i, 0)), scores))
            answered += 1
        elif scores := index.scores(asked := terms(query)):
            basket.owed += _good_matches(index, scores)
            pickers.append(basket.pick(basket.fairly(best_first(scores, CANDIDATES)), scores))
            bar = WEAK_BELOW.get(language(query), WEAK_BELOW_OTHERWISE)
            answered += max(scores.values()) >= bar * sum(map(index.weight, asked))
    _take_turns(pickers)

    weak = answered < max(1, len(queries) / 2)
    if weak:  # the words asked for are of little help, so what is left goes to the beginnings
        documents = groupby(range(len(index)), key=index.document)
        basket.size = min(size, basket.left // max(1, len(texts)))
        _take_turns([basket.pick(list(numbers), {}) for _, numbers in documents])
    return Selection([index.passage(run) for run in basket.runs], weak)


class _Basket:
    """The runs of sentences chosen so far, and the tokens left."""

    def __init__(self, index: Index, tokens: int, size: int) -> None:
        self.index = index
        self.left = tokens
        self.size = size
        self.runs: list[range] = []
        self.owed: list[int] = []  # the best sentence of each document that matches well
        self._counts: Counter[int] = Counter()  # passages by document
        self._taken: set[int] = set()
        self._seen: list[set[tuple[str, str]]] = []

    def fairly(self, ranked: list[int]) -> Iterator[int]:
        """A ranking, but with each good document's best before another's third."""
        yield ranked[0]
        for centre in ranked[1:]:
            while self.owed and self._counts[self.index.document(centre)] >= 2:
                owed = self.owed.pop(0)
                if not self._counts[self.index.document(owed)]:
                    yield owed
            yield centre

    def pick(self, centres: Iterable[int], scores: Mapping[int, float]) -> Iterator[bool]:
        """Take a passage around each sentence, pausing after each, until a few have not fitted."""
        misfits = repeats = 0
        for centre in centres:
            if centre in self._taken:
                continue
            run = self.index.grow(centre, min(self.size, self.left), scores, self._taken)
            pairs = set(pairwise(["", *words(self.index.passage(run).text)]))
            if self._repeats(pairs):
                self._taken.update(run)
                if (repeats := repeats + 1) == CANDIDATES:
                    return
            elif self._add(run):
                self._counts[self.index.document(centre)] += 1
                self._seen.append(pairs)
                self._add_table_header(run)
                self._add_headings(run)
                yield True
            elif not scores or (misfits := misfits + 1) == 3:
                return

    def _repeats(self, pairs: set[tuple[str, str]]) -> bool:
        """Two pages from one template that differ in a figure are not the same."""
        figures = {pair for pair in pairs if pair[1][0].isdigit()}
        return any(
            len(pairs & seen) >= SAME_ABOVE * len(pairs) and figures <= seen for seen in self._seen
        )

    def _add_table_header(self, run: range) -> None:
        """Rows mean little without the names of their columns."""
        first = run.start
        while first and self.index.same_table(first - 1, first):
            first -= 1
        if first not in self._taken:
            self._add(range(first, first + 1))

    def _add_headings(self, run: range) -> None:
        """Or else a passage would seem to stand under the last heading shown."""
        index = self.index
        for heading in islice(index.outline.above(run.start), HEADINGS):
            is_title = not heading or index.document(heading - 1) != index.document(heading)
            if heading not in self._taken and not is_title:
                self._add(range(heading, heading + 1))

    def _add(self, run: range) -> bool:
        """Take a run if it fits, joining it to those that it touches."""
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
        self._taken.update(run)
        self.left -= cost
        return True


def _take_turns(pickers: list[Iterator[bool]]) -> None:
    while pickers:
        pickers = [picker for picker in pickers if next(picker, False)]


def _good_matches(index: Index, scores: Mapping[int, float]) -> list[int]:
    """The best sentence of each document that comes near the best of all, best first."""
    bar = GOOD_MATCH * max(scores.values())
    good = {i: score for i, score in scores.items() if score >= bar}
    best: dict[int, int] = {}
    for i in best_first(good, len(good)):
        best.setdefault(index.document(i), i)
    return list(best.values())


def page_ranges(query: str) -> list[range]:
    """The pages that a query asks for by number."""
    return [
        range(int(first), int(last or first) + 1)
        for listed in _PAGES.findall(query)
        for first, last in re.findall(r"(\d+)(?:\s*(?:-|–|to)\s*(\d+))?", listed)
    ]


def _named_pages(index: Index, query: str) -> list[int]:
    if not (ranges := page_ranges(query)):
        return []
    return [
        i for i, (_, page) in enumerate(index.places) if page and any(page in r for r in ranges)
    ]
