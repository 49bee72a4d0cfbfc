"""One key for all the ways of typing a name. The table is built and searched with it."""

import re
import unicodedata

# Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel signs, and letter-like apostrophes.
# The marks of Indic and Japanese scripts stay, since they tell words apart.
_ACCENTS = re.compile("[\u02b0-\u036f\u0591-\u05c7\u0640\u064b-\u065f]")
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "ə": "a", "æ": "ae", "œ": "oe"}
    | {"þ": "th", "&": "and", "ی": "ي", "ک": "ك"}
)
_SHORT = {"saint": "st", "sankt": "st", "sainte": "ste", "mount": "mt", "fort": "ft"}


def key(name: str) -> str:
    """Drop case, accents, spaces and punctuation: "Saint-Étienne" gives "stetienne"."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", name).casefold()).translate(_LETTERS)
    words = re.split(r"[\s_-]+", unicodedata.normalize("NFC", bare))
    letters = "".join(_SHORT.get(word, word) for word in words)
    return "".join(letter for letter in letters if unicodedata.category(letter)[0] in "LMN")
