"""Tells the hidden text that a reader can unfold, as in an FAQ, from text that stays hidden."""

from itertools import chain, islice

from .layout import HEADINGS, Element
from .looks import text_of

_TITLES = (*HEADINGS, "dt")
_REFERENCES = ("aria-controls", "data-bs-target", "data-target")


def unfolds(panel: Element) -> bool:
    """Whether an element is the panel of an accordion or a tab."""
    role, before = panel.get("role"), panel.getprevious()
    if panel.get("hidden") == "until-found":
        return True
    if role == "dialog" or panel.tag == "dialog":
        return False
    if role in ("region", "tabpanel"):
        if panel.get("aria-labelledby"):  # by its control, which may be anywhere
            return True
        near = chain(
            islice(panel.itersiblings(preceding=True), 20),
            panel.xpath("../preceding-sibling::*[1]"),
        )
        return any(_opens(each, panel) for other in near for each in islice(other.iter(), 40))
    if before is None:
        return False
    return any(_opens(each, panel) and _is_question(each) for each in islice(before.iter(), 4))


def is_title(button: Element) -> bool:
    """Whether a button is the title of a panel, unlike one that opens a menu."""
    panel = button.getnext()
    return _is_question(button) or (panel is not None and _opens(button, panel) and unfolds(panel))


def _opens(control: Element, panel: Element) -> bool:
    if control.get("aria-haspopup", "false") != "false":
        return False
    if target := next(filter(None, map(control.get, _REFERENCES)), None):
        return panel.get("id") in target.lstrip("#").split()
    is_asking = control.tag == "button" and "?" in text_of(control)
    return is_asking or control.get("aria-expanded") is not None


def _is_question(control: Element) -> bool:
    parent = control.getparent()
    return (
        (parent is not None and parent.tag in _TITLES)
        or next(control.iter(*_TITLES), None) is not None
        or text_of(control).rstrip(" \n\t+").endswith(("?", "？"))
    )
