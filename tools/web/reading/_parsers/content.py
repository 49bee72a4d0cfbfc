"""Chooses a page's main content by four general rules. None of them knows any site.

1. Drop what the page itself calls furniture: navigation, notices, sidebars, comments.
2. Narrow down to the element that holds nearly all the remaining prose.
3. Drop bare links, unless links are what the page is for.
4. In a discussion, drop the paragraphs that replies quote.
"""

# ruff: noqa: SIM905

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate

from .layout import Block, Box, Element, Layout, is_hidden

# Words in a class, id or role. "<" marks a tag. Sites misuse all of these, so each group has a
# limit: a word that would remove more than that share of the page describes its content.
_SURELY = frozenset("<nav <footer <dialog <hidden cookie consent gdpr".split())
_LIKELY = frozenset(
    """<aside <button <form <menu <noscript <figcaption
    nav navbar navigation subnav menu submenu menubar megamenu breadcrumb breadcrumbs masthead
    topbar toolbar sidebar complementary pagination pager toc skip footer contentinfo colophon
    copyright dialog modal popup popover drawer dropdown tooltip newsletter subscribe subscription
    signup login share sharing social related recommended popular trending ad ads advert
    advertisement promo sponsored tags byline bio signature reactions feedback respond actions
    search filter filters cart caption""".split()
)
_MAYBE = frozenset("meta author btn button buttons cta hidden banner widget".split())
_COMMENTS = frozenset({"comment", "comments"})

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
# Such classes ("has-sidebar", "tag-social", "md:hidden") do not say what the element is.
_NOT_A_NAME = re.compile(r"(?<!\S)(?:(?:tag|category|has|with|no|is)-|[^\s:\[]*[:\[])\S*")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_TEXT_TAGS = ("p", "pre", "table", "ul", "ol", "dl", "section")

# Sizes in bytes.
_LABEL = 15  # Text this short is no evidence of content.
_LONG = 80  # A link this long is a teaser, and a paragraph this long is not repeated by chance.
_SHORT_POST = 600  # With less than this above them, the comments are the content.


def main_content(layout: Layout, *, discussion: bool) -> list[Block]:
    """The blocks worth reading. In a `discussion`, comments are among them."""
    page = _Page(layout)
    page.drop(_SURELY, limit=0.9)
    if not discussion:
        page.drop_comments()
    page.drop(_LIKELY, limit=0.5)
    page.drop(_MAYBE, limit=0.1)
    core = page.core()
    blocks = page.kept(core.start, core.end)
    if not any(block.tag == "h1" for block in blocks):
        blocks[:0] = [block for block in page.kept(0, core.start) if block.tag == "h1"][-1:]
    if sum(block.linked for block in blocks) < 0.2 * sum(block.size for block in blocks):
        blocks = [block for block in blocks if not _is_bare_link(block)]
    return list(_without_repeats(blocks)) if discussion else blocks


class _Totals:
    """Sums a value of each block over any box, in constant time."""

    def __init__(self, values: Iterable[float]) -> None:
        self._running = [0.0, *accumulate(values)]
        self.whole = self._running[-1]

    def __call__(self, box: Box) -> float:
        return self._running[box.end] - self._running[box.start]


class _Page:
    def __init__(self, layout: Layout) -> None:
        self._root, self._blocks = layout.root, layout.blocks
        self._keep = [True] * len(self._blocks)
        self._prose = [_prose(block) for block in self._blocks]
        self._bulk = [_prose(block) + block.size / 2 for block in self._blocks]
        self._named: defaultdict[str, list[Box]] = defaultdict(list)
        self._index(layout.root)

    def _index(self, parent: Box) -> None:
        for box in parent.children:
            for name in _names(box.element):
                self._named[name].append(box)
            self._index(box)

    def _totals(self, values: list[float]) -> _Totals:
        return _Totals(value * keep for value, keep in zip(values, self._keep, strict=True))

    def kept(self, start: int, end: int) -> list[Block]:
        return [self._blocks[i] for i in range(start, end) if self._keep[i]]

    def drop(self, names: frozenset[str], limit: float) -> None:
        bulk = self._totals(self._bulk)
        most = limit * bulk.whole
        for name in names:
            boxes = list(_outermost(self._named[name], bulk, most))
            if sum(map(bulk, boxes)) <= most:
                for box in boxes:
                    self._keep[box.start : box.end] = [False] * (box.end - box.start)

    def drop_comments(self) -> None:
        before = self._keep.copy()
        self.drop(_COMMENTS, limit=0.85)
        if self._totals(self._prose).whole < _SHORT_POST:
            self._keep = before

    def core(self) -> Box:
        prose, box = self._totals(self._prose), self._root
        for main in self._named["<main"]:
            if prose(main) > 0.2 * prose(box):
                box = main
        while box.children:
            best = max(box.children, key=prose)
            others = (other for other in box.children if other is not best and prose(other))
            if (
                prose(best) <= 0.85 * prose(box)
                or best.end - best.start < 3
                or best.element.tag in _TEXT_TAGS
                or any(_belong_together(best, other) for other in others)
            ):
                break
            box = best
        return box


def _outermost(boxes: list[Box], bulk: _Totals, most: float) -> Iterator[Box]:
    """Skip wrappers that are too big to be furniture, and boxes inside one already given."""
    end = 0
    for box in boxes:
        if box.start >= end and bulk(box) <= most:
            end = box.end
            yield box


def _prose(block: Block) -> float:
    """How much of a block is evidence of content."""
    if block.linked > block.size / 2:
        return max(0, block.size - _LONG) / 2
    return max(0, block.size - block.linked - _LABEL)


def _names(element: Element) -> set[str]:
    label = f"{element.get('class', '')} {element.get('role', '')}"
    if element.tag not in _HEADINGS and element.tag != "section":  # Their ids repeat their titles.
        label += " " + element.get("id", "")
    names = {word.lower() for word in _WORD.findall(_NOT_A_NAME.sub("", label))}
    names.add("<main" if element.get("role") == "main" else "<" + element.tag)
    if is_hidden(element):
        names.add("<hidden")
    return names


def _belong_together(best: Box, other: Box) -> bool:
    """A short introduction or section is still part of the text that it stands beside."""
    a, b = best.element, other.element
    return b.tag in _TEXT_TAGS or (a.tag, a.get("class")) == (b.tag, b.get("class"))


def _is_bare_link(block: Block) -> bool:
    return block.linked > 0.7 * block.size and block.size <= _LONG and block.tag not in _HEADINGS


def _without_repeats(blocks: list[Block]) -> Iterator[Block]:
    seen = set()
    for block in blocks:
        if block.size <= _LONG or block.tag == "pre" or block.text not in seen:
            yield block
        seen.add(block.text)
