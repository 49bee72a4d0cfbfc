"""The numbers and dates in a text, in a form that does not depend on how they are spelled."""

import math
import re
from dataclasses import dataclass, replace

from agent.evidence import numerals
from agent.evidence.numerals import FRACTION, SCALE, SCALES, SPELLED
from agent.evidence.units import CURRENCY, Unit, convert, divisor_at, symbol_at, unit_at
from agent.evidence.words import fold, terms

# "5m" may be five metres or five million, so these give a second reading.
_LETTER_SCALES = {"k": 1e3, "m": 1e6, "b": 1e9, "t": 1e12}
_MONTHS = "january february march april may june july august september october november december"
_MONTH_NAMES = _MONTHS.split()

_MONTH = "|".join(f"{name}|{name[:3]}" for name in _MONTH_NAMES if name != "may")
_MONTH += "|sept|(?-i:M)ay"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?!\d|[.,:]\d\d?\b)"
_FIGURE = re.compile(
    rf"""(?<![a-z\d])(?:
        (?P<y>\d{{4}})[-/.年](?P<ym>[01]?\d)[-/.月](?P<yd>[0-3]?\d)(?!\d)
      | (?P<a>[0-3]?\d)(?P<by>[-/.])(?P<b>[0-3]?\d)(?P=by)(?P<ay>\d{{4}}|(?<=/)\d\d)(?!\d)
      | (?:(?P<since>{_DAY})\ ?(?:-|–|to|and)\ ?)?
        (?P<day>{_DAY})(?:st|nd|rd|th|\.)?[\s-](?:of\s)?(?P<month>{_MONTH})\b
      | (?P<month2>{_MONTH})\.?\s(?:the\s)?(?P<day2>{_DAY})(?:st|nd|rd|th)?
        (?:\ ?[-–]\ ?(?P<until>{_DAY}))?
      | (?-i:(?=[A-Z]))(?P<month3>{_MONTH})\b
      | (?P<hour>[012]?\d)(?:[:.](?P<minute>[0-5]\d))?\s?(?P<half>[ap])\.?m\b
      | (?P<hour2>[012]?\d):(?P<minute2>[0-5]\d)(?!\d)
      | (?P<fraction>{FRACTION})(?:(?:\sof)?(?:\sa)?[\s-](?P<times>{SCALE})\b)?
      | (?P<spelled>(?:{SPELLED}|a(?=\s(?:{SCALE})\b)|(?:once|twice|thrice)\b
          |(?P<article>an?)(?=\s(?:minute|hour|day|week|month|year|decade)\b))
          (?:[\s-](?:{SCALE})\b(?:\s(?:and\s)?(?:{SPELLED}))?){{0,4}})
    )
    | (?P<digits>\d{{1,3}}(?:[\ \u00a0\u202f'’]\d{{3}}){{1,5}}(?!\d)(?:[.,]\d{{1,9}})?
                | \d{{1,18}}(?:[.,]\d{{1,18}}){{0,6}}|(?<![\w.])\.\d{{1,9}})
      (?:st\b|nd\b|rd\b|th\b|[\s-]?(?P<scale>{SCALE})s?(?![a-z]))?
    """,
    re.VERBOSE | re.IGNORECASE,
)
_HEDGE = re.compile(
    r"(?:\b(?:(?P<above>over|above|(?:more|greater) than|at least|exceed\w*)"
    r"|(?P<below>nearly|almost|under|below|(?:less|fewer) than)"
    r"|about|around|roughly|approx\w*\.?|some|close to|estimated)\s|[~≈]\s?)\W?\Z",
    re.IGNORECASE,
)
_LIMIT = re.compile(
    r"\b(?:(?P<least>over|above|(?:more|greater) than|at least)"
    r"|under|below|(?:less|fewer) than|sub)[\s-]\W?\Z",
    re.IGNORECASE,
)
_BEFORE_MONTH = re.compile(r"\b(?:in|since|until|during|early|late|mid)[ -]\Z", re.IGNORECASE)
_POINTER = re.compile(r"\b(?:source|passage|document|result|pages?|pp?\.|id) #?\Z", re.IGNORECASE)
BUDGET = r"(?:budget|limit|target|goal|cap)"
_READERS_OWN = re.compile(rf"\byour (?:{BUDGET} of \W?\0|\W?\0 {BUDGET})", re.IGNORECASE)
_OF_A = re.compile(r"(?: of)?(?: an?\b)?")  # half a cup
_WORDLIKE = re.compile(r"one|first|second|third|half|(?:a|one)[\s-][a-z]+(?:lf|rd|er|th)")
# "For an hour" is a length of time, and "$5 an hour" is not.
_BEFORE_SPAN = re.compile(
    r"\b(?:for|in|within|after|about|around|over|under|than|nearly|almost|to"
    r"|last(?:s|ed)?|takes?|took) \Z"
)
_HOW_OFTEN = re.compile(r"[ -](?:(?:an?|per|each|every) (?:day|week|month|year|hour)|\w+ly\b)")
_MINUS = re.compile(r"(?:^|[\s(|:=])[-−]\Z|\bminus \Z")
_LOSS = re.compile(
    r"\b(?:los[est]|f[ae]ll|drop|dip|declin|decreas|deficit|discount|down|shr[aiu]nk|cut|reduc"
    r"|contract|sli[dp]|slump|plung|lower|less|below|negative|off\b|sav)",
    re.IGNORECASE,
)
_MODEL = re.compile(r"[A-Za-z]+(?<![\d ]x)\Z")  # M3 or H100, but not 1920x1080
_NOUN = re.compile(r"\+?(?:[ -](?![A-Z])([^\W\d_\u0e00-\u9fff]{3,})| ?([\u4e00-\u9fff]))")
_RANGE = re.compile(r"\s?(?:[-–—x×]|to|and|or|vs\.?|versus)\s?")
_POUNDS = {unit_at("lb", 0)[0], unit_at("£", 0)[0]}
_WHOLE = Unit("share", 100)  # of which a fraction is a part


@dataclass(frozen=True)
class Figure:
    """A number, a year, a time or a day of the year."""

    text: str
    kind: str  # "year", "date", "time", a dimension such as "length", a counted noun, or ""
    values: frozenset[float]  # every reading: 1.200 may be 1.2 or 1200; 3 March is 303
    unit: Unit | None = None
    leeway: tuple[float, float] = (0, 0)  # how far below and above it a rounded value may lie
    minor: bool = False  # "one of the", "a second time": as much a word as a number
    noun: str = ""  # the end of `text`, taken for the thing counted, though it may be a verb
    side: int = 0  # for a limit, where the real value lies: -1 in "under $900", 1 in "over 10 kg"
    symbol: str = ""  # what looks like a unit but is not a known one: "IU", "dB"
    per: Unit | None = None  # the kilogram of "5 mg/kg"
    hours: frozenset[float] = frozenset()  # its readings as a time, for either end of "9–5"
    sign: int = 0  # 0 where words such as "fell" may stand for a minus, or it has no sign

    def states(self, claimed: "Figure") -> bool:
        """Whether this figure in a source bears out one in a claim."""
        if ({self.kind, claimed.kind} & {"date", "time"}) and self.kind != claimed.kind:
            clock, bare = (self, claimed) if self.kind == "time" else (claimed, self)
            return clock.kind == "time" and not bare.hours.isdisjoint(clock.values)
        is_pounds = {self.unit, claimed.unit} == _POUNDS and "pound" in self.text + claimed.text
        if _differ(self.unit or self.symbol, claimed.unit or claimed.symbol) and not is_pounds:
            return False
        if _differ(self.per, claimed.per) or _differ(self.sign, claimed.sign):
            return False
        if bool(claimed.unit) != bool(self.unit) and (self.counts or claimed.counts):
            return False
        below, above = claimed.leeway if self.kind != "year" or claimed.kind == "year" else (0, 0)
        return any(
            math.isclose(value, wanted, rel_tol=1e-12) or wanted - below <= value <= wanted + above
            for value in self.values
            for wanted in claimed.values
        )

    def converts_to(self, claimed: "Figure") -> bool:
        """Whether the claimed figure could be this one in another unit."""
        ours, theirs = self.unit, claimed.unit
        if {self.kind, claimed.kind} == {"share", "fraction"}:
            ours, theirs = ours or _WHOLE, theirs or _WHOLE
        if not (ours and theirs) or ours.dimension != theirs.dimension:
            return False
        if ours != theirs and self.kind == "money":  # at a rate that is not known here
            return self.values != claimed.values
        rate = claimed.per.size / self.per.size if self.per and claimed.per else 1
        return (ours != theirs or rate != 1) and any(
            math.isclose(convert(value, ours, theirs) * rate, wanted, rel_tol=0.1)
            for value in self.values
            for wanted in claimed.values
        )

    @property
    def label(self) -> str:
        return self.text.removesuffix(self.noun)

    @property
    def counts(self) -> bool:
        """Whether it counts things, as in "20 colours"."""
        is_plural = self.text.endswith("s") and not self.text.endswith("degrees")
        return is_plural and not self.unit and self.kind not in ("", "fraction")


def _differ(one: object, other: object) -> bool:
    return bool(one and other) and one != other


def figures(text: str) -> list[Figure]:
    """The figures of a sentence, in order."""
    found: list[Figure] = []
    previous_end = 0
    text = re.sub(r"(?<=[mt])\^2", "²", text)  # as the readers write a superscript
    for match in _FIGURE.finditer(text):
        at = match.start()
        if match["article"] and not _BEFORE_SPAN.search(text, max(0, at - 8), at):
            continue
        is_range = found and _RANGE.fullmatch(text, previous_end, at)
        if match["digits"] or match["spelled"] or match["fraction"]:
            figure = _number(match)
            if is_range:
                found[-1], figure = _range(found[-1], figure, match)
            found.append(figure)
        else:
            moments = _moments(match)
            if is_range and moments[0].kind == "time" and re.fullmatch(r"1?\d", found[-1].text):
                found[-1] = Figure(found[-1].text, "time", _hours(found[-1]))  # "9-5 pm"
            found += moments
        previous_end = match.end()
    return found


def _moments(match: re.Match[str]) -> list[Figure]:
    def figure(kind: str, *values: float) -> Figure:
        return Figure(match[0], kind, frozenset(values))

    def date(*readings: tuple[int, int]) -> Figure:
        return figure("date", *(month * 100 + day for month, day in readings))

    if match["y"]:
        return [date((int(match["ym"]), int(match["yd"]))), figure("year", int(match["y"]))]
    if match["a"]:
        a, b, year = int(match["a"]), int(match["b"]), int(match["ay"])
        years = [year] if year > 99 else [1900 + year, 2000 + year]
        return [date((a, b), (b, a)), figure("year", *years)]
    if name := match["month"] or match["month2"] or match["month3"]:
        month = [known[:3] for known in _MONTH_NAMES].index(fold(name)[:3].replace("ı", "i")) + 1
        days = filter(None, match.group("since", "day", "day2", "until"))
        before, after = match.string[: match.start()], match.string[match.end() :]
        dated = _BEFORE_MONTH.search(before[-8:]) or re.match(r"\.?,? \d{4}", after)
        # Without a day, any day of the month bears it out. Without any context, May is a name.
        whole_month = replace(date((month, 0)), leeway=(0, 31), minor=not dated)
        return [date((month, int(day))) for day in days] or [whole_month]
    hour = int(match["hour"] or match["hour2"])
    minute = int(match["minute"] or match["minute2"] or 0)
    if match["half"]:
        hours = [hour % 12 + (12 if match["half"] in "pP" else 0)]
    else:
        hours = [hour, hour + 12] if hour < 12 else [hour]
    return [figure("time", *(hour * 100 + minute for hour in hours))]


def _number(match: re.Match[str]) -> Figure:
    text, (start, end) = match.string, match.span()
    before = text[max(0, start - 20) : start]
    digits, scale = match["digits"] or "", SCALES.get(fold(match["scale"] or ""), 1)
    values = _values(match, scale)
    if match["fraction"] and (link := _OF_A.match(text, end)) and unit_at(text, link.end())[0]:
        end = link.end()
    if fold(match[0]) in numerals.TIMES:
        is_rate = _HOW_OFTEN.match(text, end)  # unlike "once it is dry", or "twice as far"
        return Figure(match[0], "times" if is_rate else "", frozenset(values), minor=True)
    if digits and (model := _MODEL.search(before)) and not CURRENCY.search(before):
        return Figure(model[0] + digits, model[0].lower(), frozenset(values))

    if letter := re.match(r"[kKmMbBtT]\b", text[end : end + 2]):
        scale = _LETTER_SCALES[letter[0].lower()]
        values |= {value * scale for value in values}
    unit, kind, counted, symbol = None, "", "", ""
    if sign := CURRENCY.search(before):
        unit, start, end = unit_at(sign[0], 0)[0], start - len(sign[0]), end + bool(letter)
    elif not (letter and letter[0].isupper()):
        unit, end = unit_at(text, end)

    if unit:
        kind = unit.dimension
        if kind == "temperature" and re.search(r"(?<!\w)[-−]\Z", before):
            values, start = {-value for value in values}, start - 1
    elif re.fullmatch(r"1\d{3}|20\d\d", digits) and scale == 1 and not _plural_at(text, end):
        decade = re.match(r"['’]?s\b", text[end : end + 3])
        span = 99 if re.fullmatch(r"1\d00", digits) else 9  # the 1600s, the 1990s
        if decade:
            return Figure(digits + decade[0], "year", frozenset(values), leeway=(0, span))
        return Figure(digits, "year", frozenset(values))
    elif digits and (unknown := symbol_at(text, end)):
        symbol, end = fold(unknown[1]), unknown.end()
        kind = terms(symbol)[0] if terms(symbol) else ""
    elif (noun := _NOUN.match(text, end)) and (named := terms(noun[0])):
        kind, end, counted = named[0], noun.end(), noun[0]
        kind += "s" if kind in ("time", "date") else ""  # "3 times" is no time of day
    elif match["fraction"] and max(values) < 1:
        kind = "fraction"

    # 1.2 million and 1.2 kg are rounded by their form; 1,200 only when a word says so.
    decimals = len(digits.partition(".")[2])
    is_rounded = scale > 100 or (decimals and unit)
    rounding = scale / 10**decimals / 2 if is_rounded else 0.005 if match["fraction"] else 0
    leeway = _leeway(before, abs(max(values)), rounding)
    is_word = bool(match["article"] or (not unit and _WORDLIKE.fullmatch(fold(match[0]))))
    minor = is_word or bool(
        _POINTER.search(before) or _READERS_OWN.search(f"{before}\0{text[end : end + 7]}")
    )
    side = (1 if limit["least"] else -1) if (limit := _LIMIT.search(before)) else 0
    figure = Figure(text[start:end], kind, frozenset(values), unit, leeway, minor, counted, side)
    per = divisor_at(text, end) if unit or symbol else None
    return replace(figure, symbol=symbol, per=per, sign=_sign(text, start, end))


def _sign(text: str, start: int, end: int) -> int:
    if _MINUS.search(text[max(0, start - 8) : start]):
        return -1
    return 0 if _LOSS.search(text, max(0, start - 60), end + 20) else 1


def _values(match: re.Match[str], scale: float) -> set[float]:
    if match["fraction"]:
        return {numerals.fraction_value(match) * SCALES.get(fold(match["times"] or ""), 1)}
    if match["spelled"]:
        return {numerals.spelled_value(match["spelled"])}
    return {value * scale for value in numerals.readings(match["digits"])}


def _leeway(before: str, size: float, rounding: float) -> tuple[float, float]:
    hedge = _HEDGE.search(before)
    if not hedge:
        return rounding, rounding
    if hedge["above"]:
        return 0, max(rounding, size * 0.25)
    if hedge["below"]:
        return max(rounding, size * 0.15), 0
    return max(rounding, size * 0.06), max(rounding, size * 0.06)


def _plural_at(text: str, at: int) -> bool:
    noun = _NOUN.match(text, at)
    return bool(noun and noun[0].endswith("s") and terms(noun[0]))


def _hours(figure: Figure) -> frozenset[float]:
    hour = max(figure.values) % 12 * 100
    return frozenset({hour, hour + 1200})


def _range(first: Figure, second: Figure, match: re.Match[str]) -> tuple[Figure, Figure]:
    """The ends of a range share what only one spells out: "10-20 hours", "1990-95"."""
    if first.kind == "year" and re.fullmatch(r"\d\d", match["digits"] or "") and not second.unit:
        century = max(first.values) // 100 * 100
        years = second.values | {century + int(match["digits"])}
        return first, Figure(match["digits"], "year", years)
    is_bare = not (second.unit or second.counts) and re.fullmatch(r"1?\d", first.text)
    if is_bare and 12 >= max(first.values) > max(second.values):  # only a clock runs backwards
        first, second = (replace(end, hours=_hours(end)) for end in (first, second))
    scale = SCALES.get(fold(match["scale"] or ""), 1)
    first = replace(first, values=first.values | {value * scale for value in first.values})
    if first.kind in ("", "fraction") and second.kind != "year":
        first = replace(first, kind=second.kind, unit=second.unit, symbol=second.symbol)
    return first, replace(second, sign=0)  # the dash of "10% -20%" is no minus
