"""Chooses a page's main content by five general rules. None of them knows any site.

1. Drop what the page itself calls furniture: navigation, notices, sidebars, comments.
2. Around an article, drop the teasers of other pages.
3. Narrow down to the element that holds nearly all the remaining prose.
4. Drop bare links, unless links are what the page is for, and the badges around forum posts.
5. Drop repeated paragraphs.
"""

# ruff: noqa: SIM905

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate

from .folds import is_title, unfolds
from .layout import HEADINGS, Block, Box, Element, Layout
from .looks import is_hidden, text_of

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
    search filter filters cart caption reviews disclaimer""".split()
)
_MAYBE = frozenset("meta author btn button buttons cta hidden banner widget".split())
_COMMENTS = frozenset({"comment", "comments"})
_CALLOUTS = frozenset(
    """warning caution danger important attention alert notice note tip hint info callout
    admonition footnote footnotes""".split()
)
_CALLOUT_OPENING = re.compile(r"\W*(?:warning|caution|danger|important|note|tip)\b", re.I)

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
# Such classes ("has-sidebar", "tag-social", "md:hidden") do not say what the element is.
_NOT_A_NAME = re.compile(r"(?<!\S)(?:(?:tag|category|has|with|no|is)-|[^\s:\[]*[:\[])\S*")
_TEXT_TAGS = ("p", "pre", "table", "ul", "ol", "dl", "section")

# Sizes in bytes.
_LABEL = 25  # Text this short is no evidence of content.
_LONG = 80  # A link this long is a teaser, and a paragraph this long is not repeated by chance.
_SHORT_POST = 600  # Less is no article, and the comments below it are the content.


def main_content(layout: Layout, *, discussion: bool) -> list[Block]:
    """The blocks worth reading. In a `discussion`, comments are among them."""
    page = _Page(layout)
    page.drop(_SURELY, limit=0.9)
    if not discussion:
        page.drop_comments()
    page.drop(_LIKELY, limit=0.5)
    page.drop(_MAYBE, limit=0.1)
    if not discussion:
        page.drop_teasers()
    core = page.core()
    blocks = page.kept(core.start, core.end)
    if not any(block.tag == "h1" for block in blocks):
        blocks[:0] = [block for block in page.kept(0, core.start) if block.tag == "h1"][-1:]
    if sum(block.linked for block in blocks) < 0.2 * sum(block.size for block in blocks):
        blocks = [block for block in blocks if not _is_bare_link(block)]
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
            for name in _names(box.element):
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
                    self._remove_named(box, name)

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
            if name in _names(child.element):
                self._remove_named(child, name)
            else:
                inner += child.children

    def drop_comments(self) -> None:
        before = self._keep.copy()
        self.drop(_COMMENTS, limit=0.85)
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


def _is_link(block: Block) -> bool:
    return block.linked > 0.6 * block.size


def _prose(block: Block) -> float:
    """How much of a block is evidence of content."""
    if _is_link(block):
        return max(0, block.size - _LONG) / 2
    least = 1 if block.tag in ("p", "table", "pre") else 0
    return max(least, block.size - block.linked - _LABEL)


def _names(element: Element) -> set[str]:
    if element.tag == "button" and is_title(element):
        return set()
    label = f"{element.get('class', '')} {element.get('role', '')}"
    if element.tag not in HEADINGS and element.tag != "section":  # Their ids repeat their titles.
        label += " " + element.get("id", "")
    names = set(_words(label))
    names.add("<main" if element.get("role") == "main" else "<" + element.tag)
    if is_hidden(element):
        names.add("<hidden")
    if element.tag == "aside" and _is_callout(element, names):
        names -= {"<aside", "complementary"}
    return names


@lru_cache(maxsize=512)  # A page uses the same few classes many times.
def _words(label: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(_NOT_A_NAME.sub("", label)))


def _is_callout(aside: Element, names: set[str]) -> bool:
    """Whether an aside is a note within the text, and not a sidebar beside it."""
    says_so = names & _CALLOUTS or _CALLOUT_OPENING.match(text_of(aside))
    return bool(says_so) and any(
        outer.tag in ("main", "article") or outer.get("role") == "main"
        for outer in aside.iterancestors()
    )


def _belong_together(best: Box, other: Box) -> bool:
    """A short introduction or section is still part of the text that it stands beside."""
    a, b = best.element, other.element
    return b.tag in _TEXT_TAGS or (a.tag, a.get("class")) == (b.tag, b.get("class"))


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
    seen, once = set(), []
    for block in blocks:
        if block.size <= _LONG or block.tag == "pre" or block.text not in seen:
            once.append(block)
        seen.add(block.text)
    # Where most of the text is repetition, as in a log or a song, it is meant.
    return once if sum(b.size for b in once) > sum(b.size for b in blocks) / 2 else blocks
