"""The names and quotations in a claim, and whether a source has them."""

import re

from agent.evidence import weekdays
from agent.evidence.index import Index
from agent.evidence.words import COMMON_WORDS, fold, language, stem, words

_TOKEN = re.compile(r"[^\W_]+(?:(?:\.[A-Z]\b)+\.?)?")
_QUOTATION = re.compile(r'(?<!\w)"([^\s"][^"]*)"|“([^”]+)”|„([^“]+)“|«([^»]+)»|「([^」]+)」')
_PEOPLE = re.compile(r"(?<=\w{4})(?:ian|ean|an|ese|ish)s?$")  # Italian, of Italy
_LABEL = re.compile(r"[^:|]{1,40}:\s|[A-Z]\w*(?: (?:[A-Z]\w*|for|and|of|&)){0,4} [-–—] ")
_LETTERED = re.compile(r"\b([^\W\d_]{3,}) ([A-Z]|[IVX]{2,4})(?![\w'’&-]|\.\w)")
# A verb after a sentence's first word shows a name, where "Store the rice" has an order.
_VERB = (
    r"(?:['’]s| (?:is|was|are|were|has|have|had|will|can|does|did|said|says|became|won|wrote|made"
    r"|built|sold|took|led|began)| \w+ed (?:[\d$]+|the|an?|its?|his|her|their|to|in|on|at|from|by)"
    r"| \w+s (?:[\d$]+|the|an?|its))\b"
)
_OMISSION = re.compile(r"\.\.\.|…|\[[^\]]*\]")
# Capitalised without naming anything that a source has to name too.
_TITLES_MONTHS_AND_UNITS = (
    "mr mrs ms dr prof sir st inc ltd co corp jr sr source page am pm usd eur gbp january february "
    "march april may june july august september october november december jan feb mar apr jun jul "
    "aug sep sept oct nov dec celsius centigrade fahrenheit"
)
_NOT_NAMES = COMMON_WORDS["en"].union(_TITLES_MONTHS_AND_UNITS.split())


def names(claim: str, *, openers: bool = False) -> list[str]:
    """The runs of capitalised words; with `openers`, even those that any word would be there."""
    if language(claim) == "de":  # where every noun has a capital
        return []
    label = _LABEL.match(claim)
    text = claim[label.end() :] if label else claim
    runs: list[list[int]] = []
    for token in _TOKEN.finditer(text):
        if token[0][0].isdigit() or not any(map(str.isupper, token[0])):
            continue
        if re.search(r"\d[ °]*\Z", text[max(0, token.start() - 3) : token.start()]):
            continue  # a unit: 16 GB
        if fold(token[0]) in _NOT_NAMES or len(token[0]) == 1:
            continue
        gap = text[runs[-1][1] : token.start()] if runs else ""
        if gap in (" ", " of ") or (gap == "-" and weekdays.number(token[0]) is None):
            runs[-1][1] = token.end()
        else:
            runs.append(list(token.span()))
    return [
        text[start:end]
        for start, end in runs
        if openers or not (_opens(text, start) and re.fullmatch(r"\w[^A-Z\d]*", text[start:end]))
    ]


def _opens(text: str, at: int) -> bool:
    if weekdays.ends_range(text, at):
        return False
    return text[:at].rstrip(" (")[-1:] in ("", '"', "“", "|", ":", "–", "—", "-", ".", "!", "?")


def parts(name: str) -> list[str]:
    """The stems to look for."""
    return [stem(_PEOPLE.sub("", word)) for word in words(name.replace(".", "")) if word != "of"]


def has_name(index: Index, name: str) -> bool:
    """Whether the source has the name, part of it, another spelling, or what it stands for."""
    if " " in name and index.matching(rf"{re.escape(fold(name))}\b"):
        return True
    wanted = parts(name)
    if present := list(filter(index.holding, wanted)):
        return not _is_namesake(index, name, present)
    if len(wanted) != 1:
        initials = r"\.?".join(re.escape(part[0].upper()) for part in wanted)
        return bool(re.search(rf"\b{initials}\b", index.texts[0]))
    letters = fold(name).replace(".", "")
    if name.isupper():
        spelled = r"(?:\.|\w+[ -](?:(?:of|and|for|the) )*)".join(map(re.escape, letters))
        return len(letters) <= 6 and bool(index.matching(rf"\b{spelled}"))
    if len(name) > 2 and re.search(rf"\b{re.escape(name)}[a-z]+ [A-Z]", index.texts[0]):
        return True  # "the Fed"
    outline = "[aeiouy]*".join(["", *map(re.escape, re.sub("[aeiouy]", "", letters)), ""])
    return len(letters) > 5 and bool(index.matching(rf"\b{outline}\b"))


def _is_namesake(index: Index, name: str, present: list[str]) -> bool:
    """Whether the source's only Smith is Jane Smith, where the claim has John Smith."""
    if len(present) != 1 or not (pair := re.fullmatch(r"([A-Z][a-z]+) ([A-Z][a-z]+)", name)):
        return False
    other = r"([A-Z][a-z]+)"
    pattern = f"{pair[1]} {other}" if present == parts(pair[1]) else f"{other} {pair[2]}"
    return any(fold(w) not in _NOT_NAMES for w in re.findall(rf"\b{pattern}\b", index.texts[0]))


def are_variants(one: str, other: str) -> bool:
    """Whether one is the other's initials or another spelling, as against its namesake."""
    if weekdays.number(one) is not None:
        return weekdays.number(one) == weekdays.number(other)
    is_apart = set(parts(one)).isdisjoint(parts(other))
    return is_apart and (has_name(Index([one]), other) or has_name(Index([other]), one))


def is_proper(index: Index, word: str) -> bool:
    """Whether a word that opens a sentence may be a name: one has its capital everywhere."""
    if word.endswith(("s", "ly", "ing", "ed")):
        return False
    return not re.search(rf"\b{re.escape(word.lower())}\b", index.texts[0])


def is_surely_name(index: Index, word: str, sentence: str) -> bool:
    """Whether it is the subject of a verb, or has its capital within some sentence."""
    word = re.escape(word)
    within = re.search(rf"{word}(?<=[a-z,] {word})\b", f"{sentence}\n{index.texts[0]}")
    return bool(within or re.search(word + _VERB, sentence))


def lettered(text: str) -> list[tuple[str, str]]:
    """The two parts of each name such as "vitamin C" or "World War II"."""
    return [pair for pair in _LETTERED.findall(text) if fold(pair[0]) not in _NOT_NAMES]


def quotations(claim: str) -> list[str]:
    """What stands in quotation marks, if it is more than a word or two set off."""
    quoted = (match[match.lastindex or 0] for match in _QUOTATION.finditer(claim))
    return [text.strip(" ,.") for text in quoted if len(words(text)) >= 3 and not _is_title(text)]


def _is_title(quoted: str) -> bool:
    found = [word for word in _TOKEN.findall(quoted) if fold(word) not in _NOT_NAMES]
    is_short = len(quoted.split()) <= 3 and quoted[0].isupper()
    return is_short or (not any(word[0].islower() for word in found) and quoted != quoted.lower())


def has_quotation(index: Index, quotation: str) -> bool:
    """Whether the source has the words in order, whatever its punctuation and line breaks."""
    pieces = (re.sub(r"[\W_]", "", fold(piece)) for piece in _OMISSION.split(quotation))
    return all(index.matching(r"[\W_]*".join(piece)) for piece in pieces if piece)
