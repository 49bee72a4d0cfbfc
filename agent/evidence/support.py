"""What one source says about one claim."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from agent.evidence import names
from agent.evidence.figures import Figure, figures
from agent.evidence.index import Index, Passage, best_first
from agent.evidence.sources import Source
from agent.evidence.words import language, terms

NEAREST = 40  # sentences searched for a claim's figures, besides those that have their digits
PASSAGE_TOKENS = 110
_CARRIES_ON = re.compile(r"(?:it|its|this|that|they|their|these|he|his|she|her)\b")


class Reading:
    """A source, prepared once for all the claims that cite it."""

    def __init__(self, source: Source) -> None:
        self.source = source
        # The title, date and address say things too, but are never shown as the passage.
        self.index = Index([source.text, f"{source.title}\n\n{source.date or ''}\n\n{source.url}"])
        self.has_text = len(self.index) > 0 and self.index.document(0) == 0
        self._figures: dict[int, list[Figure]] = {}

    def figures(self, i: int) -> list[Figure]:
        if i not in self._figures:
            self._figures[i] = figures(self.index.sentences[i])
        return self._figures[i]

    @cached_property
    def language(self) -> str | None:
        middle = len(self.source.text) // 2
        return language(self.source.text[:1500] + self.source.text[middle : middle + 1500])


@dataclass
class Details:
    """How the figures, names and quotations of some words fare in a source."""

    present: list[str] = field(default_factory=list)
    converted: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    # The missing figures in whose place the source has another, and the sentence that has it.
    contradicted: dict[str, int] = field(default_factory=dict)
    stating: list[int] = field(default_factory=list)  # the sentences that have its figures

    @property
    def has_figure(self) -> bool:
        return bool(self.stating)

    def without(self, excused: set[str]) -> "Details":
        return replace(
            self,
            converted=[detail for detail in self.converted if detail not in excused],
            missing=[detail for detail in self.missing if detail not in excused],
        )


class Match:
    """The sentences of a source that come nearest to a claim."""

    def __init__(self, reading: Reading, claim: str) -> None:
        self.reading = reading
        self.index = index = reading.index
        self.terms = terms(claim)
        self.scores = index.scores(self.terms)
        body = {i: score for i, score in self.scores.items() if index.document(i) == 0}
        self.nearest = best_first(body, NEAREST)

    def coverage(self, sentences: range | None = None) -> float:
        """The share of the claim's weight that some sentences have, or the whole source."""
        index = self.index
        held = sum(
            index.weight(term)
            for term in self.terms
            if (index.holding(term).intersection(sentences) if sentences else index.holding(term))
        )
        return held / sum(map(index.weight, self.terms)) if held else 0.0

    def closeness(self) -> float:
        """The share of the claim's weight that lies in and around the nearest sentence."""
        if not self.nearest:
            return 0.0
        return self.scores[self.nearest[0]] / sum(map(self.index.weight, self.terms))

    def passage(self, details: Details) -> tuple[str, Passage]:
        """The sentence to point at, and the passage around it. Figures decide before words."""
        index = self.index
        rivals = [i for text, i in details.contradicted.items() if text in details.missing]
        telling = {i: self.scores.get(i, 0.0) for i in rivals or details.stating}
        body = [i for i in best_first(telling, len(telling)) if index.document(i) == 0]
        centre = next(iter(body + self.nearest), None)
        if centre is None:  # no word in common: the beginning shows what the source is about
            return "", index.passage(index.grow(0, PASSAGE_TOKENS, {}))
        run = index.grow(centre, PASSAGE_TOKENS, self.scores)
        return index.sentences[centre], index.passage(run)

    def details(self, text: str) -> Details:
        details = Details()
        claimed = figures(text)
        for figure in claimed:
            if not figure.minor:
                self._look_for(figure, claimed, details)
        for name in names.names(text):
            (details.present if names.has_name(self.index, name) else details.missing).append(name)
        for words in names.quotations(text):
            has = names.has_quotation(self.index, words)
            (details.present if has else details.missing).append(f"“{words}”")
        if self.nearest:
            sentence = self.index.sentences[self.nearest[0]]
            if subject := names.replaced_subject(text, self.index, sentence):
                details.missing.append(subject)
        return details

    def _look_for(self, figure: Figure, claimed: list[Figure], details: Details) -> None:
        candidates = [
            (i, other) for i in self._candidates(figure) for other in self.reading.figures(i)
        ]
        stating = [
            i
            for i, other in candidates
            # A bare number far from the claim's words is about something else.
            if other.states(figure) and (figure.kind == other.kind != "" or self._shared(i, figure))
        ]
        rivals = [
            i
            for i, other in candidates
            if figure.kind
            and (other.kind, other.unit) == (figure.kind, figure.unit)
            and i not in stating
            and not any(other.states(own) for own in claimed)
            and self._shared(i, figure)
        ]
        winner = next(
            (r for r in rivals if all(self._outweighs(r, i, figure) for i in stating)), None
        )
        if stating and winner is None:
            details.present.append(figure.text)
            details.stating += stating
        elif any(other.converts_to(figure) for _, other in candidates):
            details.converted.append(figure.text)
        else:
            details.missing.append(figure.text)
            if winner is not None:
                details.contradicted[figure.text] = winner

    def _candidates(self, figure: Figure) -> list[int]:
        patterns = {r"\b(?:1[0-9]|20)\d\d\b"} if figure.kind == "date" else set()
        for value in figure.values:
            digits = str(int(value % 100)) if figure.kind == "date" else f"{abs(value):.12g}"
            patterns.add(r"[\s.,'’]?".join(re.sub(r"\D", "", digits).strip("0") or "0"))
        having = self.index.matching("|".join(sorted(patterns)))
        ranked = best_first({i: self.scores.get(i, 0.0) for i in having}, 5 * NEAREST)
        return list(dict.fromkeys([*self.nearest, *ranked]))

    def _shared(self, i: int, figure: Figure) -> set[str]:
        """The claim's words, besides the figure's own, that a sentence has."""
        own = terms(figure.text)
        return {t for t in self.terms if t not in own and i in self.index.holding(t)}

    def _outweighs(self, rival: int, stating: int, figure: Figure) -> bool:
        """Whether a sentence with another figure is plainly the one that the claim is about."""
        theirs, ours = self._shared(rival, figure), self._shared(stating, figure)
        if stating == rival + 1 and _CARRIES_ON.match(self.index.folded[stating]):
            return False
        weight = self.index.weight
        return sum(map(weight, ours - theirs)) < 0.34 * sum(map(weight, theirs - ours))
