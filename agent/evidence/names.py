"""The names and quotations in a claim, and whether a source has them."""

import re
from itertools import pairwise

from agent.evidence.index import Index
from agent.evidence.words import COMMON_WORDS, fold, language, stem, words

_TOKEN = re.compile(r"[^\W_]+(?:(?:\.[A-Z]\b)+\.?)?")
_QUOTATION = re.compile(r'(?<!\w)"([^\s"][^"]*)"|“([^”]+)”|„([^“]+)“|«([^»]+)»|「([^」]+)」')
_PEOPLE = re.compile(r"(?<=\w{4})(?:ian|ean|an|ese|ish)s?$")  # Italian, of Italy
_PLACE = re.compile(r"\b[Ii]n (?:the )?([A-Z]\w+)")
_NATIONALITY = re.compile(r"\b(?:an?|the) ([A-Z][a-z]+(?:an|ese|ish|ch|i)) [a-z]")
_OMISSION = re.compile(r"\.\.\.|…|\[[^\]]*\]")
# Capitalised without naming anything that a source has to name too.
_TITLES_AND_MONTHS = (
    "mr mrs ms dr prof sir st inc ltd co corp jr sr source page am pm usd eur gbp january february "
    "march april may june july august september october november december jan feb mar apr jun jul "
    "aug sep sept oct nov dec"
)
_NOT_NAMES = COMMON_WORDS["en"].union(_TITLES_AND_MONTHS.split())


def names(claim: str) -> list[str]:
    """The runs of capitalised words, apart from those that any word would be in their place."""
    if language(claim) == "de":  # where every noun has a capital
        return []
    label = re.match(r"[^:|]{1,40}:\s", claim)
    text = claim[label.end() :] if label else claim
    runs: list[list[int]] = []
    for token in _TOKEN.finditer(text):
        if token[0][0].isdigit() or not any(map(str.isupper, token[0])):
            continue
        if re.search(r"\d[ °]*\Z", text[max(0, token.start() - 3) : token.start()]):
            continue  # a unit: 16 GB
        if fold(token[0]) in _NOT_NAMES or len(token[0]) == 1:
            continue
        if runs and text[runs[-1][1] : token.start()] in (" ", "-", " of "):
            runs[-1][1] = token.end()
        else:
            runs.append(list(token.span()))
    return [
        text[start:end]
        for start, end in runs
        if not (_opens(text, start) and re.fullmatch(r"\w[^A-Z\d]*", text[start:end]))
    ]


def _opens(text: str, at: int) -> bool:
    return text[:at].rstrip(" (")[-1:] in ("", '"', "“", "|", ":", "–", "—", "-", ".", "!", "?")


def has_name(index: Index, name: str) -> bool:
    """Whether the source has the name, part of it, or what it stands for."""
    parts = [part for part in words(name.replace(".", "")) if part != "of"]
    if not parts:
        return True
    present = [part for part in parts if index.holding(stem(_PEOPLE.sub("", part)))]
    if present:
        return not _is_namesake(index, name, present)
    if len(parts) > 1:
        return bool(index.matching(r"\b" + r"\.?".join(re.escape(p[0]) for p in parts) + r"\b"))
    if name.isupper() and len(parts[0]) <= 6:
        spelled = r"(?:\.|\w+[ -](?:(?:of|and|for|the) )*)".join(map(re.escape, parts[0]))
        return bool(index.matching(rf"\b{spelled}"))
    return False


def _is_namesake(index: Index, name: str, present: list[str]) -> bool:
    """Whether the source's only Smith is Jane Smith, where the claim has John Smith."""
    parts = name.split()
    if len(parts) != 2 or len(present) != 1 or len(words(name)) != 2 or not name.istitle():
        return False
    first_is_shared = fold(parts[0]) == present[0]
    text = index.texts[0]
    if first_is_shared:
        others = re.findall(rf"{re.escape(parts[0])} ([A-Z][a-z]+)", text)
    else:
        others = re.findall(rf"\b([A-Z][a-z]+) {re.escape(parts[1])}\b", text)
    return any(fold(other) not in _NOT_NAMES for other in others)


def may_imply(index: Index, name: str, claim: str, sentence: str) -> bool:
    """Whether a name may be spelled another way, or be a place or people left unsaid."""
    if " " in name:
        return False
    consonants = re.sub(r"[aeiouy]", "", fold(name))
    outline = "[aeiouy]*".join(map(re.escape, consonants))
    if len(name) > 5 and index.matching(rf"\b[aeiouy]*{outline}[aeiouy]*\b"):
        return True
    if name in _NATIONALITY.findall(claim):
        return not _NATIONALITY.search(sentence)
    # A match at Highbury is "in England", unless the sentence puts it in another place.
    elsewhere = [place for place in _PLACE.findall(sentence) if place not in claim]
    is_place = name in _PLACE.findall(claim)
    return is_place and all(fold(place) in _NOT_NAMES for place in elsewhere)


def replaced_subject(claim: str, index: Index, sentence: str) -> str | None:
    """The claim's first word, if the source lacks it and has a name in its place."""
    opening = re.match(r"([A-Z][a-zà-ÿ]{2,}) (\w+)", claim)
    if not opening or fold(opening[1]) in _NOT_NAMES or has_name(index, opening[1]):
        return None
    for before, after in pairwise(sentence.split()):
        if before.lower() in ("he", "she") and after == opening[2]:
            return opening[1]
        is_name = before.istitle() and before.isalpha() and fold(before) not in _NOT_NAMES
        if is_name and after == opening[2]:
            # Any word opens a sentence with a capital; a name has one everywhere.
            text = " ".join(index.texts)
            in_mid_sentence = re.search(rf"[\w,] {before}\b", text)
            if in_mid_sentence or (text.count(before) > 1 and before.lower() not in index.texts[0]):
                return opening[1]
    return None


def quotations(claim: str) -> list[str]:
    """What stands in quotation marks, if it is more than a word or two set off."""
    quoted = (match[match.lastindex or 0] for match in _QUOTATION.finditer(claim))
    return [text.strip(" ,.") for text in quoted if len(words(text)) >= 3 and not _is_title(text)]


def _is_title(quoted: str) -> bool:
    found = [word for word in _TOKEN.findall(quoted) if fold(word) not in _NOT_NAMES]
    return not any(word[0].islower() for word in found) and quoted != quoted.lower()


def has_quotation(index: Index, quotation: str) -> bool:
    """Whether the source has the words in order, whatever its punctuation and line breaks."""
    pieces = (re.sub(r"[\W_]", "", fold(piece)) for piece in _OMISSION.split(quotation))
    return all(index.matching(r"[\W_]*".join(piece)) for piece in pieces if piece)
