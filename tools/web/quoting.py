"""Showing a source's passages to a model."""

from collections.abc import Iterable

from agent import Passage, Source

WEAK = "The evidence is weak: little of it matches what was asked."


def quote(source: Source, passages: Iterable[Passage]) -> str:
    """The passages in reading order, each with its page number if it has one."""
    in_order = sorted(passages, key=lambda passage: passage.start)
    return source.quote(f"[Page {p.page}] {p.text}" if p.page else p.text for p in in_order)
