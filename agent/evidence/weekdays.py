"""The days of the week, which a text may write in full, cut short or give as a range."""

import re

from agent.evidence.index import Index
from agent.evidence.words import stem

_DAYS = [
    ("Monday", "Mon"),
    ("Tuesday", "Tue", "Tues"),
    ("Wednesday", "Wed", "Weds"),
    ("Thursday", "Thu", "Thur", "Thurs"),
    ("Friday", "Fri"),
    ("Saturday", "Sat"),
    ("Sunday", "Sun"),
]
_SPELLINGS = [(*day, day[0] + "s") for day in _DAYS]
_NUMBERS = {name.lower(): n for n, day in enumerate(_SPELLINGS) for name in day}
_STEMS = {stem(name): n for name, n in _NUMBERS.items()}
_DAY = "|".join(_NUMBERS)
_RANGE = re.compile(rf"\b({_DAY})\.? ?(?:[-–—]|to|through|thru|until) ?({_DAY})\b", re.IGNORECASE)
_GROUPS = {"weekday": range(5), "weekend": range(5, 7), "daily|every day|days a week": range(7)}


def number(word: str) -> int | None:
    """The day that a word names, from 0 for Monday."""
    return _NUMBERS.get(word.lower())


def ends_range(text: str, at: int) -> bool:
    """Whether a word is the last day of a range."""
    return any(match.start(2) == at for match in _RANGE.finditer(text))


def is_covered(word: str, sentence: str) -> bool:
    """Whether a sentence takes in a day without naming it, as "Mon-Fri" does Tuesday."""
    if (day := number(word)) is None:
        return False
    ranges = [[_NUMBERS.get(end.lower(), 0) for end in ends] for ends in _RANGE.findall(sentence)]
    return any((day - first) % 7 <= (last - first) % 7 for first, last in ranges) or any(
        day in days and re.search(group, sentence, re.IGNORECASE) for group, days in _GROUPS.items()
    )


class WeekdayIndex(Index):
    """An index in which "Mon" and "Monday" are one term."""

    def holding(self, term: str) -> set[int]:
        if term in _STEMS and term not in self._holding:
            names = "|".join(_SPELLINGS[_STEMS[term]])
            # By their capitals, since "sat" and "sun" are words too.
            day = re.compile(rf"\b(?:{names}|{names.upper()})\b")
            near = self.matching(names.lower())
            word = self.matching(rf"\b{term}s?\b")
            self._holding[term] = word | {i for i in near if day.search(self.sentences[i])}
        return super().holding(term)
