"""Units of measure, which tell 20 hours from 20 ounces, and that 5 km may be 3 miles."""

import re
from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    size: float
    zero: float = 0


# For each dimension, the spellings of each size of unit. Plurals in -s are implied.
# A spelling with a capital is matched in that case only, and first: mW is not MW.
_SPELLINGS: dict[str, dict[float, str]] = {
    "share": {1: "%|percent|per cent|pct|prozent"},
    "duration": {
        1e-9: "ns|nanosecond",
        1e-6: "µs|μs|microsecond",
        0.001: "ms|millisecond",
        1: "sec|second",
        60: "min|minute",
        3600: "h|hr|hour|stunden",
        86_400: "day",
        604_800: "week",
        2_629_800: "month",
        31_557_600: "yr|year",
        315_576_000: "decade",
    },
    "length": {
        1e-9: "nm|nanometre|nanometer",
        1e-6: "µm|μm|micron|micrometre|micrometer",
        0.001: "mm|millimetre|millimeter",
        0.01: "cm|centimetre|centimeter",
        0.0254: "inch|inches",
        0.3048: "ft|foot|feet",
        0.9144: "yd|yard",
        1: "m|metre|meter",
        1000: "km|kilometre|kilometer",
        1609.34: "mi|mile",
    },
    "area": {
        0.0929: "ft²|sq ft|square foot|square feet",
        1: "m²|m2|sq m|square metre|square meter",
        4046.86: "acre",
        1e4: "ha|hectare",
        1e6: "km²|km2|sq km|square kilometre|square kilometer",
        2.59e6: "sq mi|square mile",
    },
    "mass": {
        1e-9: "ng|nanogram",
        1e-6: "mcg|µg|μg|ug|microgram",
        0.001: "mg|milligram",
        1: "g|gram",
        28.35: "oz|ounce",
        453.6: "lb|pound",
        1000: "kg|kilo|kilogram",
        1e6: "ton|tonne|metric ton",
    },
    "volume": {
        1e-6: "µl|μl|mcl|microlitre|microliter",
        0.001: "ml|cc|millilitre|milliliter",
        0.005: "tsp|teaspoon|teaspoonful",
        0.01: "cl|centilitre|centiliter",
        0.015: "tbsp|tbs|tablespoon|tablespoonful",
        0.0296: "fl oz|fl. oz|fluid ounce",
        0.1: "dl|decilitre|deciliter",
        0.24: "cup",
        0.52: "pint",  # between the American and the British
        0.946: "qt|quart",
        1: "l|litre|liter",
        3.785: "gal|gallon",
    },
    "speed": {
        1: "km/h|km/hr|kph|km per hour|km an hour|kilometres per hour|kilometers per hour"
        "|kilometres an hour|kilometers an hour",
        1.609: "mph|mi/h|miles per hour|miles an hour",
        1.852: "knot",
        3.6: "m/s|metres per second|meters per second",
    },
    "data": {
        1e3: "kb|kib|kilobyte",
        1e6: "mb|mib|megabyte",
        1e9: "gb|gib|gigabyte",
        1e12: "tb|tib|terabyte",
        1e15: "pb|petabyte",
    },
    "data rate": {
        1e3: "kbps|kb/s|kbit/s|kbit|kilobit|kilobits per second",
        8e3: "KB/s|kB/s|kilobytes per second",
        1e6: "mbps|mb/s|mbit/s|mbit|megabit|megabits per second",
        8e6: "MB/s|MBps|megabytes per second",
        1e9: "gbps|gb/s|gbit/s|gbit|gigabit|gigabits per second",
        8e9: "GB/s|GBps|gigabytes per second",
    },
    "power": {
        0.001: "mW|milliwatt",
        1: "w|watt",
        745.7: "hp|bhp|horsepower",
        1e3: "kw|kilowatt",
        1e6: "mw|megawatt",
        1e9: "gw|gigawatt",
    },
    "energy": {
        1: "joule",
        1e3: "kj|kilojoule",
        3600: "wh|watt-hour|watt hour",
        4184: "kcal|cal|calorie|kilocalorie",  # as on food
        3.6e6: "kwh|kilowatt-hour|kilowatt hour",
        3.6e9: "mwh|megawatt-hour|megawatt hour",
        3.6e12: "gwh|gigawatt-hour|gigawatt hour",
        3.6e15: "twh|terawatt-hour|terawatt hour",
    },
    "voltage": {0.001: "mV|millivolt", 1: "V|volt", 1e3: "kv|kilovolt"},
    "current": {0.001: "mA|milliamp", 1: "A|amp|ampere"},
    "charge": {0.001: "mah|milliamp-hour|milliamp hour", 1: "Ah|amp-hour|amp hour"},
    "pressure": {100: "hpa|mbar|millibar", 1e3: "kpa", 6895: "psi", 1e5: "bar", 1e6: "mpa"},
    "fuel economy": {1: "mpg|miles per gallon"},
    "torque": {1: "Nm|newton-metre|newton-meter", 1.356: "lb-ft|lb ft|ft-lb|pound-feet"},
    "frequency": {1: "hz|hertz", 1e3: "khz|kilohertz", 1e6: "mhz|megahertz", 1e9: "ghz|gigahertz"},
    # Currencies have no fixed size: these only tell them apart.
    "money": {1: "$|usd|dollar", 2: "€|eur|euro", 3: "£|gbp", 4: "¥|yen|yuan", 5: "₹|inr|rupee"},
}
_UNITS = {
    name: Unit(dimension, size)
    for dimension, sizes in _SPELLINGS.items()
    for size, names in sizes.items()
    for name in names.split("|")
}
for _names, _unit in (
    ("C|℃|celsius|centigrade", Unit("temperature", 1)),
    ("F|℉|fahrenheit", Unit("temperature", 5 / 9, 32)),
):
    for _name in _names.split("|"):
        _UNITS[_name] = _unit
        for _sign in ("°", "° ", "º", "˚", "deg ", "degree ", "degrees "):
            _UNITS[_sign + _name.lower()] = _unit


def _pattern(name: str) -> str:
    if name == name.lower():
        return f"{re.escape(name)}s?"
    # A lone capital may begin a name or a code: "in 1990 V. Rao", "2 F-16s".
    return f"(?-i:{name})" + (r"(?!(?-i:\.? [A-Z][a-z])|[-/&+]\w)" if len(name) == 1 else "")


_NAMES = "|".join(map(_pattern, sorted(_UNITS, key=len, reverse=True)))
_UNIT = re.compile(rf"\+?[\s-]?({_NAMES})(?![^\W_]|['’]\w)", re.IGNORECASE)
# No word looks like these: "rpm", "dB", "IU", "mmol".
_SYMBOL = re.compile(
    r"[ \u00a0]?(?!vs\b)"
    r"([b-df-hj-np-tv-xzµμ]{2,4}|[a-zµμ]{1,2}[A-Z][A-Za-z]?|[mµμn]?mol|[kM]?Ω|IU)\b"
)
_PER = re.compile(r" ?/| (?:per|an?|for each|for every)\b")
CURRENCY = re.compile(r"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|INR))\s?\Z")


def unit_at(text: str, at: int) -> tuple[Unit | None, int]:
    """The unit that follows a position, if any, and where it ends."""
    match = _UNIT.match(text, at)
    if not match:
        return None, at
    name = match[1].lower()
    return _UNITS.get(match[1]) or _UNITS.get(name) or _UNITS.get(name[:-1]), match.end()


def symbol_at(text: str, at: int) -> re.Match[str] | None:
    """What follows a position, if it has the look of a unit's symbol."""
    return _SYMBOL.match(text, at)


def divisor_at(text: str, at: int) -> Unit | None:
    """The unit in "/kg" or "per litre". A period is left to the check for opposites."""
    per = _PER.match(text, at)
    unit = unit_at(text, per.end())[0] if per else None
    return unit if unit and unit.dimension != "duration" else None


def convert(value: float, source: Unit, target: Unit) -> float:
    return (value - source.zero) * source.size / target.size + target.zero
