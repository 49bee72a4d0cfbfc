"""Whether a source has the figures, names and quotations of a claim."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from agent.evidence import names
from agent.evidence.figures import Figure, figures
from agent.evidence.index import best_first
from agent.evidence.match import Match
from agent.evidence.words import fold, terms

# The share of a claim that a sentence must have for its figure to contradict the claim's.
RIVAL_ABOVE = 0.3
RIVAL_DATE_ABOVE = 0.7  # pages are full of dates
MOST_OCCURRENCES = 200  # of one figure's digits, looked at in one source

_CARRIES_ON = re.compile(r"(?:it|its|this|that|they|their|these|he|his|she|her)\b")
_PRONOUN = re.compile(r"\b(?:he|she|it|they)\b")
_CLAUSE_BREAK = re.compile(r"[,;] | (?:and|but|while|whereas) |[，；]")


class Detail(NamedTuple):
    """A figure, name or quotation, and how it fares in a source."""

    text: str
    found: bool | None
    doubt: str = "the source may only imply {}"  # why `found` is None
    sentences: tuple[int, ...] = ()  # for a figure: where it is, or another in its place

    @property
    def reason(self) -> str:
        return (self.doubt if self.found is None else "the source does not have {}").format(
            self.text
        )


def details(match: Match, text: str) -> list[Detail]:
    """Every detail in some words of a claim."""
    index = match.index
    nearest = index.sentences[match.nearest[0]] if match.nearest else ""
    claimed = figures(text)
    found = [_Search(match, figure, claimed).result() for figure in claimed if not figure.minor]
    for name in names.names(text):
        if names.has_name(index, name):
            found.append(Detail(name, True))
        else:
            found.append(
                Detail(name, None if names.may_imply(index, name, text, nearest) else False)
            )
    if subject := names.replaced_subject(text, index, nearest):
        found.append(Detail(subject, False))
    found += [Detail(f"“{q}”", names.has_quotation(index, q)) for q in names.quotations(text)]
    return found


@dataclass
class _Search:
    """The search for one figure. A rival is another figure of its kind: 10 hours against 20."""

    match: Match
    figure: Figure
    claimed: list[Figure]  # all the claim's figures, which are not rivals of each other

    def __post_init__(self) -> None:
        self.own_terms = set(terms(self.figure.text))
        self.other_terms = set(self.match.terms) - self.own_terms

    def result(self) -> Detail:
        figure, reading, text = self.figure, self.match.reading, self.figure.text
        seen = [(i, other) for i in self._candidates() for other in reading.figures(i)]
        contested = dict.fromkeys(i for i, other in seen if self._is_rival(other))
        stating = tuple(i for i, other in seen if self._states(i, other, i in contested))
        rivals = [i for i in contested if i not in stating and self._outweighs(i, stating)]
        if (same_day := self._same_day(contested)) and not self._same_day(stating):
            return Detail(text, False, sentences=same_day)
        if not rivals and any(map(self._is_about_claim, stating)):
            return Detail(text, True, sentences=stating)

        rival = next(filter(self._says_the_rest, rivals), None)
        converted = [
            i for i, other in seen if other.converts_to(figure) and self._is_about_claim(i)
        ]
        if figure.kind == "money" and any(other.values == figure.values for _, other in seen):
            converted = []  # $899 is not €899
        if converted and (rival is None or figure.kind != "money"):
            return Detail(text, None, "the source gives {} in another unit", tuple(converted))
        if rival is not None:
            return Detail(text, False, sentences=(rival,))
        if figure.kind == "year" and any(map(reading.is_dateline, stating)):
            return Detail(text, True)
        if stating:
            doubt = "the source has {}, but perhaps about something else"
            return Detail(text, None, doubt, () if figure.kind == "year" else stating)
        return Detail(text, None if self._may_be_implied() else False)

    def _candidates(self) -> list[int]:
        """The sentences nearest to the claim, and those with the figure's digits or month."""
        patterns = {fold(month[:3]) for month in re.findall(r"[A-Z][a-z]+", self.figure.text)}
        for value in self.figure.values:
            digits = f"{value % 100 if self.figure.kind in ('date', 'time') else value:.12g}"
            patterns.add(r"[\s.,'’]?".join(re.sub(r"\D", "", digits).strip("0") or "0"))
        having = self.match.index.matching("|".join(patterns))
        ranked = best_first({i: self.match.scores.get(i, 0.0) for i in having}, MOST_OCCURRENCES)
        return list(dict.fromkeys([*self.match.nearest, *ranked]))

    def _shared(self, i: int) -> set[str]:
        return self.match.shared(i) - self.own_terms

    def _is_rival(self, other: Figure) -> bool:
        alike = (other.kind, other.unit) == (self.figure.kind, self.figure.unit)
        return alike and bool(other.kind) and not any(map(other.states, self.claimed))

    def _states(self, i: int, other: Figure, contested: bool) -> bool:
        if not other.states(self.figure):
            return False
        if not other.kind or other.kind != self.figure.kind:
            # A bare number counts only among the claim's words, and where it has no rival.
            under_label = len(terms(self.match.index.sentences[i])) == 1 and self._shared(i - 1)
            return bool(self._shared(i) or under_label) and not contested
        return not (contested and self._loses_within(self.match.index.sentences[i]))

    def _same_day(self, sentences: Iterable[int]) -> tuple[int, ...]:
        """For the year of "3 March 2021": those of some sentences that have 3 March."""
        at = self.claimed.index(self.figure)
        day = self.claimed[at - 1]
        if not (at and self.figure.kind == "year" and day.kind == "date" and not any(day.leeway)):
            return ()
        figures_in = self.match.reading.figures
        return tuple(
            i
            for i in sentences
            if self._shared(i) - set(terms(day.text))
            for before, year in pairwise(figures_in(i))
            if before.states(day) and year.kind == "year"
        )

    def _loses_within(self, sentence: str) -> bool:
        """As "lasts 2 hours" does in "The battery lasts 10 hours and charges in 2 hours"."""
        has_rival_clause = False
        for clause in _CLAUSE_BREAK.split(sentence):
            words, numbers = terms(clause), figures(clause)
            if any(other.states(self.figure) for other in numbers):
                if self.other_terms.intersection(words) or (words and words[0] in self.own_terms):
                    return False
            elif any(map(self._is_rival, numbers)) and self.other_terms.issubset(words):
                has_rival_clause = bool(self.other_terms)
        return has_rival_clause

    def _is_about_claim(self, i: int) -> bool:
        """Whether a sentence is near the claim's words, or is a label such as "Price: $5"."""
        sentence = self.match.index.sentences[i]
        is_label = "|" in sentence or len(terms(sentence)) <= len(self.own_terms) + 1
        # "It lasts 10 hours" has no words that point to another place.
        is_terse = len(self.other_terms) < 2 and self.match.known <= self.own_terms
        return is_label or is_terse or any(map(self._shared, (i - 1, i, i + 1)))

    def _outweighs(self, rival: int, stating: tuple[int, ...]) -> bool:
        """Whether a rival's sentence fits the claim better than all that have its own figure."""
        theirs, weight = self._shared(rival), self.match.weight
        # "She" or "it" may be whatever the source opens with.
        subject = self._shared(0) if _PRONOUN.search(self.match.index.folded[rival]) else set()
        for i in stating:
            ours = self._shared(i)
            # "It runs for 10 hours" takes its subject from the sentence before.
            carries_on = i == rival + 1 and _CARRIES_ON.match(self.match.index.folded[i])
            if carries_on and theirs != self.other_terms:
                return False
            if weight(ours - theirs - (subject if i else set())) >= weight(theirs - ours) / 3:
                return False
        return bool(theirs)

    def _says_the_rest(self, rival: int) -> bool:
        bar = RIVAL_DATE_ABOVE if self.figure.kind in ("year", "date") else RIVAL_ABOVE
        weight = self.match.weight
        return weight(self._shared(rival)) >= bar * weight(self.match.known - self.own_terms)

    def _may_be_implied(self) -> bool:
        """News dates things "Tuesday" or "this year", and "three sons" may be three names."""
        figure = self.figure
        if figure.kind == "date" or (figure.kind == "year" and min(figure.values) >= 1995):
            return self.match.reading.speaks_of_now
        is_spelled = not figure.unit and not re.search(r"\d", figure.text)
        return figure.text.endswith("century") or (is_spelled and max(figure.values) < 6)
