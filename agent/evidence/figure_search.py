"""Whether a source has one figure of a claim, or another in its place."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain

from agent.evidence.figures import Figure, figures
from agent.evidence.index import best_first
from agent.evidence.match import ELSEWHERE, Detail, Match
from agent.evidence.sentences import plain
from agent.evidence.slots import Slot, slot
from agent.evidence.words import fold, terms

# The share of a claim that a sentence must have for its figure to contradict the claim's.
RIVAL_ABOVE = 0.3
RIVAL_DATE_ABOVE = 0.7  # pages are full of dates
MOST_OCCURRENCES = 200  # of one figure's digits, looked at in one source

WITHIN = "the source does not give {} itself, but has a figure within that limit"
STRUCK = "the source has struck out {}"
RATE = "only one of the sentence and the source gives {} as a rate, such as per kilogram"

_CARRIES_ON = re.compile(r"(?:it|its|this|that|they|their|these|he|his|she|her)\b")
_ORDINAL = re.compile(r"\w*(?:first|second|third|th|\d(?:st|nd|rd))\b", re.IGNORECASE)
_STRUCK = re.compile(r"~~.+?~~")
_FORMER = re.compile(
    r"\b(?:was|were|from|instead of|(?:origin|norm|usu)al\w*|regular\w*|previous\w*|list|old)\b",
    re.IGNORECASE,
)


def look_for(match: Match, text: str, figure: Figure, claimed: list[Figure]) -> Detail | None:
    """How a figure fares. A minor one need not be there, and counts only if contradicted."""
    search = _Search(match, figure, slot(text, figure.text), claimed)
    if figure.minor:
        return search.contradiction()
    detail = search.result()
    if not (detail.found and detail.sentences):
        return detail
    if _heads_another_section(match, detail.sentences, search.other_terms):
        return detail._replace(found=None, doubt=ELSEWHERE, sentences=())
    having = [match.index.sentences[i] for i in detail.sentences]
    if all("~~" in s for s in having) and not _FORMER.search(text):
        standing = (other for s in having for other in figures(plain(_STRUCK.sub("", s))))
        if not any(other.states(figure) for other in standing):
            return detail._replace(found=None, doubt=STRUCK)
    same = [f for i in detail.sentences for f in match.reading.figures(i) if f.states(figure)]
    if same and all(bool(other.per) != bool(figure.per) for other in same):
        return detail._replace(found=None, doubt=RATE)
    return detail


def _heads_another_section(match: Match, stating: tuple[int, ...], rest: set[str]) -> bool:
    """As "Version 2" does, when the rest of the claim stands under "Version 1"."""
    outline = match.index.outline
    if not all(i in outline.levels for i in stating):
        return False
    said = [i for i in match.saying(rest) if i not in outline.levels]
    return bool(said) and set(outline.above(said[0])).isdisjoint(stating)


@dataclass
class _Search:
    """The search for one figure. A rival is another figure of its kind: 10 hours against 20."""

    match: Match
    figure: Figure
    slot: Slot
    claimed: list[Figure]  # all the claim's figures, which are not rivals of each other

    def __post_init__(self) -> None:
        self.own_terms = set(terms(self.figure.text))
        self.other_terms = set(self.match.terms) - self.own_terms

    def result(self) -> Detail:
        figure, reading, text = self.figure, self.match.reading, self.figure.label
        seen = [(i, other) for i in self._candidates() for other in reading.figures(i)]
        contested = dict.fromkeys(i for i, other in seen if self._is_rival(other))
        stating = tuple(i for i, other in seen if self._states(i, other, i in contested))
        # "The age was set at 25" may be the source of "25 years old".
        bare = tuple(i for i, f in seen if figure.unit and not f.kind and f.states(figure))
        rivals = [i for i in contested if i not in stating + bare and self._outweighs(i, stating)]
        replaced = self._replaced(stating)
        if not (rivals or replaced) and any(map(self._is_about_claim, stating)):
            return Detail(text, True, sentences=stating)

        rival = next(chain(replaced, (i for i in rivals if self._says_the_rest(i, stating))), None)
        converted = [i for i, other in seen if self._converts(other) and self._is_about_claim(i)]
        if figure.kind == "money" and any(other.values == figure.values for _, other in seen):
            converted = []  # $899 is not €899
        if converted and (rival is None or figure.kind != "money"):
            return Detail(text, None, "the source gives {} in another unit", tuple(converted))
        nearest = next(filter(self._is_about_claim, contested), None) if rival is None else rival
        if nearest is not None and not stating and self._keeps_to_limit(nearest):
            return Detail(text, None, WITHIN, (nearest,))
        if rival is not None:
            return Detail(text, False, sentences=(rival,))
        if self._is_page_date(stating) and not contested.keys() & self.match.nearest[:1]:
            return Detail(text, True)
        if stating or any(map(self._is_about_claim, bare)):
            return Detail(text, None, ELSEWHERE)
        return Detail(text, None if self._may_be_implied() else False)

    def contradiction(self) -> Detail | None:
        """For "finished first" or "for an hour", where a sentence has another in that place."""
        figure = self.figure
        is_ordinal = bool(_ORDINAL.match(figure.text))

        def is_rival(other: Figure) -> bool:
            alike = (other.kind, bool(_ORDINAL.match(other.text))) == (figure.kind, is_ordinal)
            return alike and not any(map(other.states, self.claimed))

        if figure.kind == "date" or re.search(r"\d", figure.text):
            return None  # perhaps a name, a page number or the reader's own budget
        if not (figure.kind or is_ordinal):
            return None  # "one of the", "once it boils"
        near = (f for i in self.match.nearest[:3] for f in self.match.reading.figures(i))
        if any(other.states(figure) for other in near):
            return None
        for i in self.match.saying(self.other_terms):
            is_converted = any(map(self._converts, self.match.reading.figures(i)))
            if self._fit(i, is_rival) and not is_converted:
                return Detail(figure.label, False, sentences=(i,))
        return None

    def _converts(self, other: Figure) -> bool:
        """Also the 4.2 of "$4.2 million", in a table that says "($m)"."""
        if other.converts_to(self.figure):
            return True
        scaled = {round(v * scale) for v in other.values for scale in (1e3, 1e6, 1e9)}
        is_alike = not other.kind or other.kind == self.figure.kind
        is_scaled = is_alike and not scaled.isdisjoint(map(round, self.figure.values))
        return is_scaled and self.match.reading.has_scale_note

    def _keeps_to_limit(self, i: int) -> bool:
        """As "It costs $749" does for "under $900"."""
        rivals = filter(self._is_rival, self.match.reading.figures(i))
        return all((min(f.values) - min(self.figure.values)) * self.figure.side > 0 for f in rivals)

    def _is_page_date(self, stating: tuple[int, ...]) -> bool:
        """A page gives its date once, often far from the words that it dates."""
        kinds = {other.kind for i in stating for other in self.match.reading.figures(i)}
        return self.figure.kind in ("year", "date") and "date" in kinds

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
        return not (contested and self._loses_within(i))

    def _fit(self, i: int, wanted: Callable[[Figure], bool]) -> int:
        """How well the best of some figures in a sentence stands where the claim's does."""
        sentence = self.match.index.sentences[i]
        offered = filter(wanted, self.match.reading.figures(i))
        return max((self.slot.fit(slot(sentence, other.text)) for other in offered), default=0)

    def _is_own(self, other: Figure) -> bool:
        return other.states(self.figure)

    def _loses_within(self, i: int) -> bool:
        """As "lasts 2 hours" does in "The battery lasts 10 hours and charges in 2 hours"."""
        if "~~" in self.match.index.sentences[i]:  # the old figure has kept the new one's place
            return False
        return not self._fit(i, self._is_own) and self._fit(i, self._is_rival) > 0

    def _replaced(self, stating: tuple[int, ...]) -> list[int]:
        """The sentence that says the rest of the claim, if it has a rival in this place."""
        own = max((self._fit(i, self._is_own) for i in stating), default=0)
        return [
            i
            for i in self.match.saying(self.other_terms)
            if i not in stating and self._fit(i, self._is_rival) > own
        ]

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
        for i in stating:
            ours = self._shared(i)
            # "It runs for 10 hours" takes its subject from the sentence before.
            carries_on = i == rival + 1 and _CARRIES_ON.match(self.match.index.folded[i])
            if carries_on and theirs != self.other_terms:
                return False
            if weight(ours - theirs) >= weight(theirs - ours) / 3:
                return False
        return bool(theirs)

    def _says_the_rest(self, rival: int, stating: tuple[int, ...]) -> bool:
        is_date, weight = self.figure.kind in ("year", "date"), self.match.weight
        # To overrule a date that the source does give, words that it lacks count against a rival.
        rest = self.other_terms if is_date and stating else self.match.known - self.own_terms
        bar = RIVAL_DATE_ABOVE if is_date else RIVAL_ABOVE
        return weight(self._shared(rival)) >= bar * weight(rest)

    def _may_be_implied(self) -> bool:
        """News dates things "Tuesday" or "this year", and "three sons" may be three names."""
        figure = self.figure
        if figure.kind == "date" or (figure.kind == "year" and min(figure.values) >= 1995):
            return self.match.reading.speaks_of_now
        is_count = not figure.unit and not re.search(r"\d", figure.text) and max(figure.values) < 6
        return figure.text.endswith("century") or (is_count and self.match.is_retelling)
