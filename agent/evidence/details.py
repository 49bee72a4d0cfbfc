"""Whether a source has the figures, names and quotations of a claim."""

import re
from collections.abc import Iterator

from agent.evidence import names, weekdays
from agent.evidence.figure_search import look_for
from agent.evidence.figures import figures
from agent.evidence.index import Index
from agent.evidence.match import ELSEWHERE, Detail, Match
from agent.evidence.opposites import opposites
from agent.evidence.sentences import plain
from agent.evidence.slots import slot
from agent.evidence.words import fold, terms

OPPOSITE = "the passage may say the opposite of {}"

_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_NUMERALS = {"ii", "iii"}  # "World War II" is no rival of "the Second World War"


def details(match: Match, text: str) -> list[Detail]:
    """Every detail in some words of a claim."""
    claimed = figures(text)
    return [
        *filter(None, (look_for(match, text, figure, claimed) for figure in claimed)),
        *_names(match, text),
        *_wrong_letters(match, text),
        *(Detail(a, bool(match.index.matching(re.escape(fold(a))))) for a in _EMAIL.findall(text)),
        *(Detail(f"“{word}”", found, OPPOSITE, at) for word, found, at in opposites(match, text)),
        *(Detail(f"“{q}”", names.has_quotation(match.index, q)) for q in names.quotations(text)),
    ]


def _names(match: Match, text: str) -> Iterator[Detail]:
    certain = names.names(text)
    for name in names.names(text, openers=True):
        is_name = name in certain or names.is_proper(match.index, name)
        if _is_implied_day(match, name):
            yield Detail(name, None)
        elif is_name and (replaced := _replaced(match, text, name)):
            yield replaced
        elif name in certain:
            found = names.has_name(match.index, name) or (None if match.is_retelling else False)
            yield Detail(name, found, "the source does not name {}")


def _wrong_letters(match: Match, text: str) -> Iterator[Detail]:
    """Such as vitamin C, where the sentence that says the rest has only vitamin D."""
    for word, letter in names.lettered(text):
        own, rest = re.compile(rf"\b{letter}\b"), set(match.terms) - set(terms(letter))
        for i in match.saying(rest):
            offered = names.lettered(plain(match.index.sentences[i]))
            as_good = (j for j in match.nearest if match.shared(j) >= match.shared(i) & rest)
            has_own = any(own.search(match.index.sentences[j]) for j in as_good)
            if not has_own and any(fold(other) == fold(word) for other, _ in offered):
                yield Detail(f"{word} {letter}", False, sentences=(i,))


def _is_implied_day(match: Match, name: str) -> bool:
    near = (match.index.sentences[i] for i in match.nearest[:3])
    is_covered = any(weekdays.is_covered(name, sentence) for sentence in near)
    return is_covered and not names.has_name(match.index, name)


def _replaced(match: Match, text: str, name: str) -> Detail | None:
    """The name, if the sentence that says the rest of a claim has another instead."""
    rest = set(match.terms) - set(terms(name))
    if not (saying := match.saying(rest)):
        return None
    index, own = match.index, set(names.parts(name))
    sentence = plain(index.sentences[saying[0]])
    if all(saying[0] in index.holding(part) for part in own):
        return None
    if name.isupper() and " " not in name and names.has_name(Index([sentence]), name):
        return None  # it is spelled out there
    ours, certain = slot(text, name), names.names(sentence)
    is_sure = name in names.names(text) or names.is_surely_name(index, name, text)
    others = [
        other
        for other in names.names(sentence, openers=True)
        if (other in certain or names.is_proper(index, other))
        and (is_sure or other in certain or names.is_surely_name(index, other, sentence))
        and not set(names.parts(other)) - _NUMERALS <= set(names.parts(text))
        and not names.are_variants(name, other)
    ]
    if any(ours.fit(slot(sentence, other)) for other in others):
        return Detail(name, False, sentences=(saying[0],))
    # In another word order, only two full names are surely rivals.
    is_reworded = rest <= match.shared(saying[0]) and " " in name and " " in "".join(others)
    return Detail(name, None, ELSEWHERE) if is_reworded else None
