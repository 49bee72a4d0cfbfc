"""The words on either side of a name or figure, which show what it is said of."""

import re
from typing import NamedTuple

from agent.evidence.words import terms

REACH = 2  # terms

CLAUSE_BREAK = re.compile(r"[,;] |[|()，；–—]| (?:and|but|while|whereas|-) ")
_ROLE = re.compile(r"\b(to|from|with|for|against|before|after|until) (?:an? |the )?\Z")


class Slot(NamedTuple):
    """The terms before and after, the nearest first."""

    before: list[str]
    after: list[str]

    def fit(self, other: "Slot") -> int:
        """How many terms the two share on the sides where their nearest one is the same."""
        return sum(
            len(set(ours) & set(theirs))
            for ours, theirs in zip(self, other, strict=True)
            if ours[:1] == theirs[:1]
        )


def slot(sentence: str, part: str) -> Slot:
    """Where some words stand in their clause."""
    left, _, right = sentence.partition(part)
    before = terms(CLAUSE_BREAK.split(left)[-1])[::-1][:REACH]
    after = terms(CLAUSE_BREAK.split(right)[0])[:REACH]
    if left.endswith(" by "):  # "built by Ada" says what "Ada built" does
        return Slot([], before)
    # "Sailed to Rome" does not contradict "sailed from Athens".
    role = _ROLE.findall(left[-12:])
    return Slot([" ".join([term, *role]) for term in before], after)
