"""The ways to write a number: in digits, in words or as a fraction."""

import re
import unicodedata

from agent.evidence.words import fold

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_ORDINALS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMERALS = {
    **{word: n for n, word in enumerate(_SMALL.split())},
    **{word: n for n, word in enumerate(_ORDINALS.split())},
    **{word: 20 + 10 * n for n, word in enumerate(_TENS.split())},
}
TIMES = {"once": 1, "twice": 2, "thrice": 3}
SCALES = {"dozen": 12, "hundred": 100, "thousand": 1e3, "lakh": 1e5, "crore": 1e7}
SCALES |= {"million": 1e6, "billion": 1e9, "trillion": 1e12, "mn": 1e6, "bn": 1e9, "tn": 1e12}
SCALES |= {"millionen": 1e6, "milliarden": 1e9, "万": 1e4, "亿": 1e8, "億": 1e8}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "eighth": 8, "tenth": 10}

_ONES = "|".join(word for word, n in _NUMERALS.items() if 0 < n < 10 and word != "second")
_COUNT = "|".join(_SMALL.split()[1:13])
SPELLED = rf"(?:{_TENS.replace(' ', '|')})[\s-](?:{_ONES})\b|(?:{'|'.join(_NUMERALS)})\b"
SCALE = "|".join(sorted(SCALES, key=len, reverse=True))
# A slash also makes dates, scores and "24/7", so it takes only the parts that things are cut into.
FRACTION = rf"""
    (?:(?P<whole>\d{{1,3}}|{_COUNT})(?:[\s-]and[\s-]|[\s-](?=\d)|\s?(?=[¼-¾⅐-⅞])))?
    (?: (?P<glyph>[¼-¾⅐-⅞])
      | (?<![/.,])(?P<ratio>\d\d?⁄\d{{1,3}}|1/2|[12]/3|[13]/4|[1357]/8|1?[13579]/(?:16|32)
        |[1-4]/(?:5|6|10)(?=\s(?:of|cup|tsp|tbsp|teaspoon|tablespoon|inch|mile)))
        (?:rds?|ths?)?(?![/.,]?\d|\sstars)
      | (?<!first[\s-])(?<!second[\s-])
        (?P<parts>(?:(?:{_COUNT})[\s-]|a[\s-](?=half|quarter|\w+\sof\b)|(?=half))
          (?:{"|".join(_PARTS)}))s?\b
    )"""


def fraction_value(match: re.Match[str]) -> float:
    """The value of a match of `FRACTION`."""
    whole = match["whole"] or "0"
    value = float(whole) if whole.isdecimal() else spelled_value(whole)
    if match["glyph"]:
        return value + unicodedata.numeric(match["glyph"])
    if match["ratio"]:
        above, below = map(int, re.split("[/⁄]", match["ratio"]))
        return value + above / (below or 1)
    *count, part = re.split(r"[\s-]", fold(match["parts"]))
    return value + (spelled_value("".join(count)) or 1) / _PARTS.get(part, 1)


def readings(digits: str) -> set[float]:
    """What digits may mean, where either mark may be the decimal one."""
    values = set()
    for point, comma in (".,", ",."):
        whole, _, fraction = digits.partition(point)
        groups = re.split(rf"[{comma}\s'’]", whole)
        grouped = len(groups) == 1 or (
            len(groups[-1]) == 3
            and int(groups[0] or 0)
            and all(len(g) in (2, 3) for g in groups[1:])
        )
        if grouped and (not fraction or fraction.isdecimal()):
            values.add(float(f"{''.join(groups)}.{fraction or 0}"))
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits):
        return {max(values)}  # 1,200 is hardly ever 1.2
    # What is left is a version such as 3.11.7, which only has to equal itself.
    return values or {float(re.sub(r"\D", "00", digits)[:15])}


def spelled_value(spelled: str) -> float:
    """The value of number words."""
    if (folded := fold(spelled)) in (*TIMES, "a", "an"):
        return TIMES.get(folded, 1)
    total = group = 0.0
    for word in re.split(r"[\s-]", folded):
        if word in _NUMERALS:
            group += _NUMERALS[word]
        elif word in SCALES:
            group = (group or 1) * SCALES[word]
            if SCALES[word] > 100:
                total, group = total + group, 0
    return total + group
