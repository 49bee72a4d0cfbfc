"""The numbers that only put an answer's parts in order, and so are in no source."""

import re
from collections.abc import Iterator

from agent.evidence.sentences import Span

_PARTS = "step|tip|option|method|reason|point|part|item|example|question|fact|pick|choice|day|no\\."
_LABEL = re.compile(
    rf"""[|\ ]*(?:[^\w\s$€£]{{1,3}}\ )?(?:
        (?:{_PARTS})\ \#?(?:\d\d?|one|two|three|four|five|six|seven|eight|nine|ten)
        (?:\ of\ \d\d?)?(?:[:.)](?!\d)|\ ?[-–—](?!\ ?\d)|\ \||(?=\ \()|$)
      | \#\d\d?[:.] | \(\d\d?\) | \d\d?[.)](?=\ ) | \d\ufe0f?\u20e3
    )|\|""",
    re.IGNORECASE | re.VERBOSE,
)
_TABLE = re.compile(
    r"^ *\|[ *]*(?P<header>[^|\n*]*)[ *]*\|.*\n[ |:]*-[-: ]*\|[-|: ]*(?P<rows>(?:\n *\|.*)+)", re.M
)
_FIRST_CELL = re.compile(r"\n *\|[ *]*(#?(\d{1,3})\.?)[ *]*\|")
_COUNTER = re.compile(r"#|n[or]\.?|s[./] ?no?\.?|step", re.IGNORECASE)
# These may head a source's figures too, so their cells must count from one.
_ORDER = re.compile(rf"|rank|order|priority|number|{_PARTS}", re.IGNORECASE)


def without_label(text: str) -> str:
    """Plain text without an opening such as "Step 2:", or a row's empty first cell."""
    label = _LABEL.match(text)
    return text[label.end() :].lstrip() if label else text


def row_numbers(answer: str) -> Iterator[Span]:
    """Where the first column of a table only counts its rows."""
    for table in _TABLE.finditer(answer):
        cells = list(_FIRST_CELL.finditer(answer, *table.span("rows")))
        header = table["header"].strip()
        counts = all(int(cell[2]) == n for n, cell in enumerate(cells, 1))
        if _COUNTER.fullmatch(header) or (counts and _ORDER.fullmatch(header)):
            yield from (cell.span(1) for cell in cells)
