"""Titles and authors as people write them, and when two spellings mean the same."""

import re
import unicodedata

# Only Latin-style accents go: other scripts' marks tell different words apart.
_ACCENTS = re.compile("[\u0300-\u036f’‘]")
_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
)
# C, C++ and C# are three subjects.
_PUNCTUATION = {code: " " for code in range(128) if not re.match("[a-z0-9+#]", chr(code))}
_PUNCTUATION |= dict.fromkeys(b"'`", "")
_CONTROLS = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
_SERIES = re.compile(
    r"(?P<series>[^#]*?)[,\s]*(?:#|\b(?:book|vol\.?|volume) )\s*"
    r"(?P<number>\d{1,6}(?:[.-]\d{1,6})?)(?:\s*[;,].*)?",
    re.IGNORECASE,
)
# As catalogues file them: "Hobbit, The", "Wizard of Earthsea, A: A Novel".
_ARTICLE_LAST = re.compile(
    r"([^:]+), ?(the|an?|l[ea]s?|el|los|il|der|die|das)((?: ?[:(].*)?)", re.IGNORECASE
)
_BETWEEN_PEOPLE = re.compile(r"\s(?:&|and)\s|[;|]")
_SUFFIXES = {"jr", "sr", "ii", "iii", "iv", "phd", "ph d", "md", "m d", "inc"}
_PARTICLES = {"da", "de", "del", "der", "di", "du", "la", "le", "st", "van", "von"}
# "Stand by Me", "Murder by the Book" and "Death by Black Hole" name no author.
_NEVER_A_NAME = re.compile(
    r"(the|a|an|me|you|us|my|your|his|her|our|any|night|day|(moon|gas|candle|star)light"
    r"|design|numbers?|chance|example|fire|nature|accident|midnight|northwest)\b"
)
_LEADS_INTO_BY = {"death", "murder", "trial", "saved", "surprised", "learning", "stand"}


def tidy(text: str) -> str:
    if not text.isprintable():
        text = _CONTROLS.sub("", text)
    return unicodedata.normalize("NFC", " ".join(text.split()))


def fold(text: str) -> str:
    """The words of a text, without case, accents or punctuation."""
    text = text.replace("&", " and ").lower()
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text.replace("´", "")).casefold()
        text = _ACCENTS.sub("", text).translate(_LETTERS)
    if not text.isascii():
        text = "".join(
            c if c.isascii() or unicodedata.category(c)[0] in "LMN" else " " for c in text
        )
    return " ".join(text.translate(_PUNCTUATION).split())


def title_key(title: str) -> str:
    inverted = _ARTICLE_LAST.fullmatch(title) if "," in title else None
    plain = inverted.expand(r"\2 \1\3") if inverted else title
    return fold(plain).removeprefix("the ") or title


def main_title(title: str) -> str:
    """A title's key without its subtitle, which catalogues and readers often leave out."""
    return title_key(re.split(r":|;| \(|, or,? ", title)[0] or title)


def split_series(title: str) -> tuple[str, str, str]:
    """The title, series and number in "Dune Messiah (Dune, #2)"."""
    if title.endswith(")"):
        head, _, suffix = title[:-1].rpartition("(")
        if head.strip() and len(suffix) < 200 and (match := _SERIES.fullmatch(suffix)):
            return head.strip(), match["series"].strip(), series_number(match["number"])
    return title, "", ""


def series_number(text: str) -> str:
    text = re.sub(r"(?i)^(?:book|vol|volume|no|issue|part)?[. #]*(?<!^\.)(?=\d)", "", text)
    return re.sub(r"^0+(?=\d)|\.0+$", "", text.lstrip("#").replace(",", "."))


def split_byline(line: str) -> tuple[str, str]:
    """The title and author in "Emma by Jane Austen". The author is empty if there is none."""
    match = re.fullmatch(r"(.*[^,]),? by (.+)", line[:1_000], re.IGNORECASE)
    if not match or match.end() < len(line):
        return line, ""
    title, author = fold(match[1]), fold(match[2])
    if _is_no_name(match[2]) or title == author or title in _LEADS_INTO_BY:
        return line, ""
    return match[1], match[2]


def could_be_people(text: str) -> bool:
    """Unlike "loved it", "2019" and "His Dark Materials"."""
    words = [word for word in text.split() if word not in _PARTICLES and word != "and"]
    plain = any(word.islower() or word[0].isdigit() for word in words)
    return not plain and not _is_no_name(text)


def _is_no_name(text: str) -> bool:
    return bool(_NEVER_A_NAME.match(fold(text))) and not re.match(r"A(\.| [A-Z]\b)", text)


def authors(text: str, *, surname_first: bool | None = None) -> str:
    """Names as "First Last, First Last". Unless told, a comma's meaning is read from the names."""
    groups = (group.strip(" ,") for group in _BETWEEN_PEOPLE.split(tidy(text)))
    return ", ".join(_given_name_first(group, surname_first) for group in groups if group)


def _given_name_first(name: str, surname_first: bool | None) -> str:
    if "," not in name:
        return name
    parts = [part.strip() for part in name.split(",") if part.strip()]
    suffixes = [part for part in parts if fold(part) in _SUFFIXES]
    names = [part for part in parts if part not in suffixes]
    if len(names) != 2:
        return ", ".join(parts)
    surname, given = names
    one_surname = len([word for word in surname.split() if fold(word) not in _PARTICLES]) == 1
    one_given = len([w for w in given.split() if "." not in w and fold(w) not in _PARTICLES]) <= 1
    if surname_first is None:
        # "J. K. Rowling" has one full word too, but it comes last.
        initials_first = "." in given.split()[0] and not given.endswith(".")
        surname_first = one_surname or (one_given and not initials_first)
    elif not surname_first:
        surname_first = one_surname and one_given
    return ", ".join([f"{given} {surname}", *suffixes] if surname_first else parts)


def people(author: str) -> list[list[str]]:
    """The words of each person's name."""
    names = (fold(name) for name in author.split(","))
    found = [name.split() for name in names if name and name not in _SUFFIXES]
    return [name[:-1] if len(name) > 1 and name[-1] in _SUFFIXES else name for name in found]


def share_a_person(ours: list[list[str]], theirs: list[list[str]]) -> bool:
    return any(_same_person(one, other) for one in ours for other in theirs)


def _same_person(one: list[str], other: list[str]) -> bool:
    """Herbert, F. Herbert and Frank Herbert may be one person. Brian Herbert is another."""
    if "".join(one) == "".join(other):
        return True
    short, long = sorted((one, other), key=len)
    if short == long[-len(short) :]:
        return True
    return one[-1] == other[-1] and all(
        a == b or (a[0] == b[0] and 1 in (len(a), len(b)))
        for a, b in zip(one[:-1], other[:-1], strict=False)
    )
