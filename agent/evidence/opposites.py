"""Words that turn a sentence round while leaving the rest of it alike."""

import re
from collections.abc import Iterator
from itertools import product

from agent.evidence.match import Match
from agent.evidence.slots import CLAUSE_BREAK
from agent.evidence.words import terms

_PER = r"(?:\b(?:an?|per|each|every) |/ ?)"
_FIGURE = r"(?= \W?\d)"
# Each scale lists sides that rule each other out.
_SCALES = [
    [
        r"\b(?:ris(?:e[sn]?|ing)|rose|gr[eo]w(?:s|n|th|ing)?|(?:increas|rais)(?:e[sd]?|ing)"
        rf"|(?:gain|climb|jump)(?:s|ed)?|up{_FIGURE})",
        r"\b(?:f[ae]ll(?:s|en|ing)?|shr[aiu]nks?|(?:decreas|declin|reduc)(?:e[sd]?|ing)"
        rf"|drop(?:s|ped)?|lower(?:s|ed)|cuts?|down{_FIGURE})",
    ],
    [
        rf"\b(?:more|greater|higher|at least|(?:over|above){_FIGURE})",
        rf"\b(?:less|fewer|lower|at most|(?:under|below|nearly|almost|up to){_FIGURE})",
    ],
    [rf"{_PER}{p}|\b{ly}" for p, ly in (("hour", "hourly"), ("day", "daily"), ("week", "weekly"))]
    + [rf"{_PER}mo(?:nth)?|\bmonthly", rf"{_PER}(?:year|yr|annum)|\b(?:yearly|annual(?:ly)?)"],
]
_SIDES = [[re.compile(rf"(?:{side})\b", re.IGNORECASE) for side in scale] for scale in _SCALES]


def opposites(match: Match, text: str) -> Iterator[tuple[str, bool | None, tuple[int, ...]]]:
    """Each word such as "fell" whose most alike clause in the source says "rose", and where.

    The verdict is false if that clause has all the other words, and otherwise none.
    """
    near = [(i, c) for i in match.nearest[:3] for c in CLAUSE_BREAK.split(match.index.sentences[i])]
    for clause, scale in product(CLAUSE_BREAK.split(text), _SIDES):
        offered = [(i, c) for i, c in near if any(side.search(c) for side in scale)]
        for word in filter(None, (side.search(clause) for side in scale)):
            rest = set(terms(word.re.sub("", clause)))
            ranked = [(rest & set(terms(c)), bool(word.re.search(c)), i) for i, c in offered]
            both, agrees, i = max(ranked, key=lambda r: (len(r[0]), r[1]), default=(rest, True, 0))
            is_alike = both == rest or len(both) > 1 or any(term[0].isdigit() for term in both)
            if both and is_alike and not agrees:
                yield word[0], False if len(both) == len(rest) > 1 else None, (i,)
