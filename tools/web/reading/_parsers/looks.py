"""What a reader sees of one HTML element: whether it is hidden, struck out or only an icon."""

import re
from typing import Any

MAX_ICON_LABEL = 40  # A longer one describes a picture, and is not a cell's value.

_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
SPOKEN_ONLY = re.compile(r"sr-only|visually-?hidden|screen-?reader")
_STRUCK_TAGS = ("del", "s", "strike")
_STRUCK_STYLE = re.compile(r"(?:^|\s|decoration(?:-line)?:)line-through|strike-?through")


def text_of(element: Any) -> str:
    return "".join(element.itertext())


def is_hidden(element: Any) -> bool:
    style = element.get("style")
    return element.get("hidden") is not None or bool(style and _HIDDEN_STYLE.search(style))


def is_struck(element: Any) -> bool:
    if element.tag in _STRUCK_TAGS:
        return True
    look = element.get("class", "") + " " + element.get("style", "")
    return "through" in look and bool(_STRUCK_STYLE.search(look))


def is_numerator(sup: Any) -> bool:
    after = sup.getnext()
    return (sup.tail or "").strip() in ("/", "⁄") and after is not None and after.tag == "sub"


def icon_label(cell: Any) -> str:
    """What a screen reader says for a cell that shows only a tick or a logo."""
    for each in cell.iter():
        if is_hidden(each):
            break
        label: str = each.get("alt") or each.get("aria-label") or each.get("title") or ""
        if each.tag == "title" or SPOKEN_ONLY.search(each.get("class", "")):
            label = text_of(each)
        elif each.get("type") == "checkbox" and each.get("disabled") is not None:
            label = "No" if each.get("checked") is None else "Yes"
        if 0 < len(label.strip()) <= MAX_ICON_LABEL:
            return label
    return ""
