"""Addresses that open a source at a passage."""

import re
from urllib.parse import quote

from agent.evidence.sentences import plain

EDGE_WORDS = 5
FEWEST_WORDS = 3  # fewer may well stand earlier in the page too
# Where the page may differ from its text: a dropped footnote follows a pause, ^ is ours, and
# __this__ may be either emphasis or code.
_JOINT = re.compile(r"\n|(?<=[,;:]) |(?<!\S)(?:\S*\^|`?[*_]{1,2}[^\s*_])\S*")


def link_to(url: str, sentence: str, page: int | None) -> str:
    """The address with a PDF's page, or with a text fragment that selects the sentence."""
    if not url.lower().startswith(("http://", "https://")):
        return ""
    address, _, fragment = url.partition("#")
    if page:
        return f"{address}#page={page}"
    directive = _row(sentence) if sentence.startswith("|") else _prose(sentence)
    return f"{address}#{fragment.partition(':~:')[0]}:~:text={directive}" if directive else url


def _prose(sentence: str) -> str:
    # Naming only the ends keeps the address short, and spans what extraction dropped in between.
    runs = [plain(run).split() for run in _JOINT.split(sentence)]
    runs = [run for run in runs if len(run) >= FEWEST_WORDS] or [max(runs, key=len)]
    if len(runs) == 1 and len(runs[0]) <= 2 * EDGE_WORDS:
        return _escape(" ".join(runs[0]))
    return f"{_escape(' '.join(runs[0][:EDGE_WORDS]))},{_escape(' '.join(runs[-1][-EDGE_WORDS:]))}"


def _row(row: str) -> str:
    # A term cannot cross from one cell to the next, but the context that follows it can.
    cells = [_escape(cell) for cell in map(plain, re.split(r"(?<!\\)\|", row)) if cell.strip(":-")]
    return ",-".join(cells[:2])


def _escape(term: str) -> str:
    return quote(term, safe="", errors="replace").replace("-", "%2D")
