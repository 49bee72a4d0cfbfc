"""Writes MathML and Word's equations on one line, so that a half does not become 12."""

import re
from typing import Any

_FORMS = {
    "mfrac": "{}/{}",
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "munder": "{}_{}",
    "munderover": "{}_{}^{}",
    "mroot": "{}^(1/{})",
    # Word's
    "f": "{}/{}",
    "sSup": "{}^{}",
    "sSub": "{}_{}",
    "sSubSup": "{}_{}^{}",
}
_SEPARATORS = {"mtable": "; ", "mtr": ", ", "mfenced": ", ", "m": "; ", "mr": ", ", "d": ", "}
_UNSEEN = ("annotation", "annotation-xml", "mphantom", "del")
_INVISIBLE = re.compile("[\u2061-\u2064]")  # "Times" and "plus", for screen readers.
_ONE_TERM = re.compile(r"[-−]?(?:[\d.,]+|[^\W\d]+|.)|\([^()]*\)")


def formula(element: Any) -> str:
    tag = _name(element)
    children = [c for c in element if _name(c) not in _UNSEEN and not _name(c).endswith("Pr")]
    parts = [formula(child) for child in children]
    if tag in _FORMS and len(parts) == _FORMS[tag].count("{}"):
        return _FORMS[tag].format(*map(_grouped, parts))
    if tag == "rad" and len(parts) == 2 and parts[0]:
        return _FORMS["mroot"].format(*map(_grouped, parts[::-1]))
    text = _INVISIBLE.sub("", element.text or "")
    text = text if tag in ("mtext", "t") else text.strip()
    for n, (child, part) in enumerate(zip(children, parts, strict=True)):
        if n and tag in _SEPARATORS:
            text += _SEPARATORS[tag]
        elif text[-1:].isalnum() and (_name(child) in ("mfrac", "f") or _would_merge(text, part)):
            text += " "
        text += part + (child.tail or "").strip()
    if tag in ("msqrt", "rad"):
        return "√" + _grouped(text)
    return f"({text})" if tag in ("mfenced", "d") else text


def _would_merge(text: str, part: str) -> bool:
    """Whether a part would seem to go on with the exponent or divisor before it."""
    return bool(re.search(r"[/^_][^\W_]+\Z", text[-20:])) and part[:1].isalnum()


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _grouped(text: str) -> str:
    return text if not text or _ONE_TERM.fullmatch(text) else f"({text})"
