"""Chooses a page's main content by five general rules. None of them knows any site.

1. Drop what the page itself calls furniture: navigation, notices, sidebars, comments.
2. Around an article, drop the teasers of other pages.
3. Narrow down to the element that holds nearly all the remaining prose, but not past a price.
4. Drop bare links, unless they are what a page or a list is for, and the badges of forum posts.
5. Drop paragraphs that are repeated under one heading.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from .folds import unfolds
from .layout import HEADINGS, SIGN, Block, Box, Layout
from .names import COMMENTS, EVERYDAY, LIKELY, MAYBE, SURELY, is_variant, leads_elsewhere, names_of

_CURRENCY = rf"(?:{SIGN}|\b(?:USD|EUR|GBP|CHF|kr|zł)\b)"
_PRICE = re.compile(rf"{_CURRENCY}\s?\d|\d\s?{_CURRENCY}")
_DIGIT = re.compile(r"\d")
_CONTROLS = ("button", "input", "select", "textarea", "iframe")
_TEXT_TAGS = ("p", "pre", "table", "ul", "ol", "dl", "section")

# Sizes in bytes.
_LABEL = 25  # Text this short is no evidence of content.
_LONG = 80  # A link this long is a teaser, and a paragraph this long is not repeated by chance.
_SHORT_POST = 600  # Less is no article, and the comments below it are the content.


def main_content(layout: Layout, *, discussion: bool) -> list[Block]:
    """The blocks worth reading. In a `discussion`, comments are among them."""
    page = _Page(layout)
    page.drop(SURELY, limit=0.9)
    if not discussion:
        page.drop_comments()
    page.drop(LIKELY, limit=0.5)
    page.drop(MAYBE, limit=0.1)
    if not discussion:
        page.drop_teasers()
    core = page.core()
    blocks = page.kept(core.start, core.end)
    if not any(block.tag == "h1" for block in blocks):
        blocks[:0] = [block for block in page.kept(0, core.start) if block.tag == "h1"][-1:]
    if sum(block.linked for block in blocks) < 0.2 * sum(block.size for block in blocks):
        lists = set() if discussion else _introduced_lists(blocks)
        blocks = [block for block in blocks if block.list_id in lists or not _is_bare_link(block)]
    if discussion:
        blocks = [block for block in blocks if not _is_badge(block)]
    return _without_repeats(blocks)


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
        self._boxes: list[Box] = []
        self._index(layout.root)

    def _index(self, parent: Box) -> None:
        for box in parent.children:
            self._boxes.append(box)
            for name in names_of(box.element):
                self._named[name].append(box)
            self._index(box)

    def _remove(self, box: Box) -> None:
        self._keep[box.start : box.end] = [False] * (box.end - box.start)

    def _totals(self, values: Iterable[float]) -> _Totals:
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
                    if name not in EVERYDAY or not self._is_subject(box, name):
                        self._remove_named(box, name)

    def _is_subject(self, box: Box, name: str) -> bool:
        """Furniture is there to be clicked. In the main text, a box that is to be read is not."""
        blocks = self.kept(box.start, box.end)
        size = sum(block.size for block in blocks)
        if not self._is_in_main(box) or sum(block.linked for block in blocks) >= 0.3 * size:
            return False
        if is_variant(box.element, name) or any(_PRICE.search(block.text) for block in blocks):
            return True  # Even beside a button, since something is on offer.
        if next(box.element.iter(*_CONTROLS), None) is not None:
            return False
        if box.element.find(".//a") is not None:  # Icons are links without text.
            return sum(map(_prose, blocks)) > _LONG
        return size > _LABEL or any(_DIGIT.search(block.text) for block in blocks)

    def _is_in_main(self, box: Box) -> bool:
        mains = self._named["<main"] or self._named["<article"]
        return any(main.start <= box.start and box.end <= main.end for main in mains)

    def _remove_named(self, box: Box, name: str) -> None:
        """Spare what is only folded away, but not what is hidden within it."""
        if name not in ("<hidden", "hidden") or not unfolds(box.element):
            self._remove(box)
            return
        # It weighs nothing, or a popup's tabs could make the real content look like furniture.
        self._bulk[box.start : box.end] = [0] * (box.end - box.start)
        inner = box.children.copy()
        while inner:
            child = inner.pop()
            if name in names_of(child.element):
                self._remove_named(child, name)
            else:
                inner += child.children

    def drop_comments(self) -> None:
        before = self._keep.copy()
        self.drop(COMMENTS, limit=0.85)
        if self._totals(self._prose).whole < _SHORT_POST:
            self._keep = before

    def drop_teasers(self) -> None:
        """An article is one element whose own paragraphs make up much of the page's prose."""
        prose = self._totals(self._prose)

        def paragraphs(box: Box) -> float:
            return sum(prose(child) for child in box.children if child.element.tag == "p")

        article = max(self._boxes, key=paragraphs, default=self._root)
        if paragraphs(article) < max(_SHORT_POST, 0.35 * prose.whole):
            return
        size = self._totals([block.size for block in self._blocks])
        linked = self._totals([block.linked for block in self._blocks])
        headlines = self._totals([b.tag in HEADINGS[1:] and _is_link(b) for b in self._blocks])
        for box in self._boxes:
            apart = box.start >= article.end or box.end <= article.start
            teaser = headlines(box) == 1 and size(box) < _SHORT_POST
            links = box.end - box.start >= 3 and linked(box) > size(box) / 2
            if apart and (teaser or links):
                self._remove(box)

    def core(self) -> Box:
        prose, box = self._totals(self._prose), self._root
        for main in self._named["<main"]:
            if prose(main) > 0.2 * prose(box):
                box = main
        while box.children:
            best = max(box.children, key=prose)
            others = (other for other in box.children if other is not best and prose(other))
            if (
                prose(best) <= 0.8 * prose(box)
                or best.end - best.start < 3
                or best.element.tag in _TEXT_TAGS
                or any(_belong_together(best, other) for other in others)
                or self._has_price_beside(best, box)
            ):
                break
            box = best
        return box

    def _has_price_beside(self, best: Box, box: Box) -> bool:
        """A product's price and stock are too short to count as prose beside its description."""
        beside = self.kept(box.start, best.start) + self.kept(best.end, box.end)
        is_central = self._is_in_main(box) or any(block.tag == "h1" for block in beside)
        return is_central and any(map(_is_price, beside))


def _outermost(boxes: list[Box], bulk: _Totals, most: float) -> Iterator[Box]:
    """Skip wrappers that are too big to be furniture, and boxes inside one already given."""
    end = 0
    for box in boxes:
        if box.start >= end and bulk(box) <= most:
            end = box.end
            yield box


def _is_link(block: Block) -> bool:
    return block.linked > 0.6 * block.size


def _prose(block: Block) -> float:
    """How much of a block is evidence of content."""
    if _is_link(block):
        return max(0, block.size - _LONG) / 2
    least = 1 if block.tag in ("p", "table", "pre") else 0
    return max(least, block.size - block.linked - _LABEL)


def _belong_together(best: Box, other: Box) -> bool:
    """A short introduction or section is still part of the text that it stands beside."""
    a, b = best.element, other.element
    return b.tag in _TEXT_TAGS or (a.tag, a.get("class")) == (b.tag, b.get("class"))


def _is_price(block: Block) -> bool:
    return block.size <= _LONG and not _is_link(block) and bool(_PRICE.search(block.text))


def _introduced_lists(blocks: list[Block]) -> set[int]:
    """The lists that a heading or a colon makes part of the text, such as one of countries."""
    return {
        block.list_id
        for before, block in pairwise(blocks)
        if block.list_id not in (0, before.list_id)
        and (before.tag in HEADINGS[1:] or before.text.endswith(":"))
        and not leads_elsewhere(before.text)
    }


def _is_bare_link(block: Block) -> bool:
    return _is_link(block) and block.size <= _LONG and block.tag not in HEADINGS


def _is_badge(block: Block) -> bool:
    """A scrap such as "Posts: 1,204", as opposed to a short reply."""
    return (
        block.tag in ("div", "dt", "dd")
        and block.size < _LONG / 2
        and block.text[-1] not in ".!?。"
    )


def _without_repeats(blocks: list[Block]) -> list[Block]:
    """Pages repeat text for other screen sizes, and replies quote what they answer."""
    seen, once, heading = set(), [], ""
    for block in blocks:
        heading = block.text if block.tag in HEADINGS else heading  # one warning, two products
        if block.size <= _LONG or block.tag == "pre" or (heading, block.text) not in seen:
            once.append(block)
        seen.add((heading, block.text))
    # Where most of the text is repetition, as in a log or a song, it is meant.
    return once if sum(b.size for b in once) > sum(b.size for b in blocks) / 2 else blocks
