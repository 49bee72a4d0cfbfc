"""Figures that an answer has worked out by subtraction: "300 g lighter", "25% off"."""

import math
import re
from collections.abc import Iterable
from itertools import permutations

from agent.evidence.figures import BUDGET, Figure, figures
from agent.evidence.units import Unit, convert

_BEFORE = re.compile(
    r"\b(?:by|sav\w+|leav\w+|difference|discount)(?: you| of| is| about| with)* \Z", re.IGNORECASE
)
_AFTER = re.compile(
    r" (?:\w+s )?(?:more|less|off|extra|apart|discount|saving|difference|\w{3,}er"
    r"|over|below|above|short|left|remaining|to spare)\b"
)
_READERS_LIMIT = re.compile(rf"\b(?:your (?:\S+ ){{0,3}}{BUDGET}|(?:under|over|below) budget)\b")


def is_difference(figure: Figure, claim: str, given: Iterable[Figure]) -> bool:
    """Whether a claim offers a figure as a difference, and two others may make it."""
    before, _, after = claim.partition(figure.label)
    if not (_BEFORE.search(before) or _AFTER.match(after)):
        return False
    if _READERS_LIMIT.search(claim):
        limits = [other for other in figures(claim) if other.minor and other.kind == figure.kind]
        if not limits:  # It was in the question, which is not known here.
            return True
        given = [*given, *limits]
    gaps = []
    for one, other in permutations(given, 2):
        if one.kind == other.kind == figure.kind:
            gaps.append(_in(figure.unit, one) - _in(figure.unit, other))
        elif one.kind == other.kind and figure.kind == "share" and min(one.values):
            gaps.append(round(abs(_in(one.unit, other) / min(one.values) - 1) * 100))
    slack = 0.06 if any(figure.leeway) else 0.01
    return any(math.isclose(gap, min(figure.values), rel_tol=slack) for gap in gaps)


def _in(unit: Unit | None, figure: Figure) -> float:
    value = min(figure.values)
    return convert(value, figure.unit, unit) if figure.unit and unit else value
