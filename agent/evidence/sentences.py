"""Cutting text into sentences, lines and table rows."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

_BREAK = re.compile(
    r"""[.!?\n\f。！？।؟](?:
        (?<=\f)(?:\[Page\ \d+\]\n)?
      | (?<=\n)(?![a-zà-ÿ])                  # a line that goes on in lower case was only wrapped
      | (?<=[。！？।؟])[”」』）]*
      | (?<=[.!?])["'”’)*_]*(?:\[\d{1,3}\])*(?=\s+[^\sa-z])
    )""",
    re.VERBOSE,
)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\((?:[^\s()]|\([^\s()]*\))*\)")
_MARKUP = re.compile(
    r"^(?:(?:#{1,6}|[-*+•>]|\d{1,3}[.)]) )+|^\||\|$|`|\*\*|~~|</?su[pb]>"
    r"|(?<!\w)[*_]{1,2}(?=[^\s*_])|(?<=[^\s*_])[*_]{1,2}(?!\w)|\\(?=[^\w\s])"
)
# In a PDF a full line that stops short of punctuation goes on, even to a name or a number.
_WRAPPED = re.compile(r"(?<=[^\n\f]{50}[a-z,])\n(?!\d+[.)] )\w")
# "Acme Inc." ends a sentence only before a word such as "The".
_FIRM = re.compile(r"(?:(?<=Bros|Corp)|(?<=Inc|Ltd))\.['’]? (?!(?:They?|This|Its?|In|He|She)\b)")
_ROW = re.compile(r" {0,8}\|")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|[a-z]\.[a-z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gen|Sen|Rep|Rev|Lt|Col|Capt|Nos?|Nr"
    r"|Fig|Vol|vs|pp?|ca?|approx|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|(?m:^)\s*\d\d?|# \d\d?)\.\Z"
)


def sentences(text: str, longest: int | None = None) -> Iterator[Span]:
    """Where each sentence, line or row lies, without page markers or the space around it.

    One of more than `longest` characters comes in pieces.
    """
    start = 0
    for match in _BREAK.finditer(text):
        stop, end = match.span()
        if match[0] == "." and _ABBREVIATION.search(text, max(0, stop - 6), end):
            continue
        if _FIRM.match(text, stop) or (text[0] == "\f" and _WRAPPED.match(text, stop)):
            continue
        if text[stop] not in "\n\f" and _ROW.match(text, start):
            continue
        yield from _pieces(text, start, stop if text[stop] == "\f" else end, longest)
        start = end
    yield from _pieces(text, start, len(text), longest)


def _pieces(text: str, start: int, end: int, longest: int | None) -> Iterator[Span]:
    while start < end:
        cut = end
        if longest and end - start > longest:
            pauses = ("\n", "; ", ", ", "，", " ")
            found = (text.rfind(p, start + longest // 2, start + longest) for p in pauses)
            cut = next((at + 1 for at in found if at >= 0), start + longest)
        piece = text[start:cut].lstrip()
        if piece:
            yield cut - len(piece), cut - len(piece) + len(piece.rstrip())
        start = cut


def plain(markdown: str) -> str:
    """A line as a reader sees it: without bullets, emphasis, link targets or a row's outer bars."""
    text = _LINK.sub(r"\1", markdown.replace("\0", ""))
    return " ".join(_MARKUP.sub("", " ".join(text.split())).split())
