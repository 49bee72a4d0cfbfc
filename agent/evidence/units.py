"""Units of measure, which tell 20 hours from 20 ounces, and that 5 km may be 3 miles."""

import re
from typing import NamedTuple


class Unit(NamedTuple):
    dimension: str
    size: float
    zero: float = 0


# For each dimension, the spellings of each size of unit. Plurals in -s are implied.
_SPELLINGS: dict[str, dict[float, str]] = {
    "share": {1: "%|percent|per cent|pct|prozent"},
    "duration": {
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
        0.0929: "sq ft|square foot|square feet",
        1: "m²|m2|sq m|square metre|square meter",
        4046.86: "acre",
        1e4: "ha|hectare",
        1e6: "km²|km2|sq km|square kilometre|square kilometer",
        2.59e6: "sq mi|square mile",
    },
    "mass": {
        0.001: "mg|milligram",
        1: "g|gram",
        28.35: "oz|ounce",
        453.6: "lb|pound",
        1000: "kg|kilo|kilogram",
        1e6: "ton|tonne|metric ton",
    },
    "volume": {0.001: "ml|millilitre|milliliter", 0.24: "cup", 1: "l|litre|liter", 3.785: "gallon"},
    "speed": {
        1: "km/h|kph|kilometres per hour|kilometers per hour",
        1.609: "mph|miles per hour|miles an hour",
        1.852: "knot",
        3.6: "m/s|metres per second|meters per second",
    },
    "data": {1e3: "kb|kilobyte", 1e6: "mb|megabyte", 1e9: "gb|gigabyte", 1e12: "tb|terabyte"},
    "power": {1: "w|watt", 745.7: "hp|horsepower", 1e3: "kw|kilowatt", 1e6: "mw|megawatt"},
    "frequency": {1: "hz", 1e3: "khz", 1e6: "mhz", 1e9: "ghz"},
    # Currencies have no fixed size: these only tell them apart.
    "money": {1: "$|usd|dollar", 2: "€|eur|euro", 3: "£|gbp", 4: "¥|yen|yuan", 5: "₹|inr|rupee"},
}
_UNITS = {
    name: Unit(dimension, size)
    for dimension, sizes in _SPELLINGS.items()
    for size, names in sizes.items()
    for name in names.split("|")
}
for _name, _unit in (
    ("celsius", Unit("temperature", 1)),
    ("fahrenheit", Unit("temperature", 5 / 9, 32)),
):
    _UNITS |= dict.fromkeys([f"°{_name[0]}", f"° {_name[0]}", f"degrees {_name}", _name], _unit)

_NAMES = "|".join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))
_UNIT = re.compile(rf"\+?[\s-]?({_NAMES})s?(?![^\W_]|['’]\w)", re.IGNORECASE)
CURRENCY = re.compile(r"(?:[$€£¥₹]|\b(?:USD|EUR|GBP|INR))\s?\Z")


def unit_at(text: str, at: int) -> tuple[Unit | None, int]:
    """The unit that follows a position, if any, and where it ends."""
    match = _UNIT.match(text, at)
    return (_UNITS.get(match[1].lower()), match.end()) if match else (None, at)


def convert(value: float, source: Unit, target: Unit) -> float:
    return (value - source.zero) * source.size / target.size + target.zero
