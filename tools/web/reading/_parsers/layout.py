"""Flattens an HTML tree into blocks of light Markdown, and records which element holds which."""

# ruff: noqa: SIM905

import re
from dataclasses import dataclass, field
from typing import Any

from .looks import SPOKEN_ONLY, icon_label, is_hidden, is_numerator, is_struck, text_of
from .maths import formula
from .text import one_line, table

Element = Any  # lxml has no type annotations.

MAX_CELL = 1000
MAX_SPAN = 50

_UNSEEN = frozenset(
    """script style template title svg canvas iframe object video audio select datalist textarea
    input img source link meta rt rp annotation annotation-xml""".split()
)
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_HASHES = {tag: "#" * level + " " for level, tag in enumerate(HEADINGS, 1)}
_BLOCKS = frozenset(
    """address article aside blockquote body button caption center dd details dialog div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu
    nav noscript ol p pre section summary table tbody td tfoot th thead tr ul""".split()
)
_INLINE_CLUTTER = re.compile(
    rf"{SPOKEN_ONLY.pattern}|editsection|headerlink|material-(icons|symbols)"
    r"|katex-html"  # The formula again, in the order in which it is drawn.
)
_LANGUAGE = re.compile(r"\blang(?:uage)?-([\w+#]+)")
SIGN = "[$¢-¥₠-₿]"
# Two pieces of text, with a NUL between them, that are separate figures on a styled page.
_FIGURES_MEET = re.compile(
    rf"[\d%a-z]\0[A-Z]{{0,2}}{SIGN}"
    rf"|(?:{SIGN}\s?[\d.,]*\d|(?<!\S)[\d.,]+\s?{SIGN}|\d%)\0(?:\d|[-−]\d+\s?%)"
    r"|\d\0\d+\s?%"
)
_FIGURE_START = re.compile(rf"[-−]?\d|[A-Z]{{0,2}}{SIGN}")
_SET_APART = ("a", "span", "time", "label", "del", "ins", "s", "strike", "data")
_LEAVES = frozenset({"td", "th", "p", "div"})  # These may hold only an icon or an old price.
_BREAK = "\0"  # Stands for <br> until white space is collapsed. The parser leaves no NUL in text.


@dataclass(slots=True)
class Block:
    """A paragraph, heading, list item, table or code listing."""

    text: str
    tag: str
    size: int  # In UTF-8 bytes, which weigh Chinese against English better than characters do.
    linked: int  # How much of that is the text of links.
    list_id: int = 0  # Blocks of one list go on consecutive lines.


@dataclass(slots=True)
class Box:
    """An element that holds the blocks from `start` up to `end`."""

    element: Element
    start: int
    end: int = 0
    children: list["Box"] = field(default_factory=list)


def join(blocks: list[Block]) -> str:
    parts, list_id = [], 0
    for block in blocks:
        parts += ["\n" if list_id and block.list_id == list_id else "\n\n", block.text]
        list_id = block.list_id
    return "".join(parts[1:])


class Layout:
    """The `blocks` of a page in reading order, and the tree of boxes under `root`."""

    def __init__(self, root: Element) -> None:
        self.blocks: list[Block] = []
        self.root = Box(root, 0)
        self._pieces: list[str] = []
        self._linked = 0
        self._tag = "body"
        self._bullet = ""
        self._indent = ""
        self._list_id = 0
        self._walk(root, self.root, in_link=False)
        self._flush()
        self.root.end = len(self.blocks)

    def _walk(self, parent: Element, box: Box, in_link: bool) -> None:
        step, number = 1, None
        if parent.tag == "ol":
            step = 1 if parent.get("reversed") is None else -1
            number = _number(parent.get("start"), 1 if step > 0 else len(parent.findall("li")))
        self._write(parent.text, in_link)
        for element in parent:
            tag = element.tag
            if tag == "li":
                self._item(element, box, in_link, "- " if number is None else f"{number}. ")
                number = None if number is None else number + step
            elif tag in _BLOCKS:
                self._block(element, box, in_link)
            elif tag == "br":
                self._pieces.append(_BREAK)
            elif tag not in _UNSEEN:
                self._inline(element, box, in_link)
            self._write(element.tail, in_link)

    def _write(self, text: str | None, in_link: bool) -> None:
        if text and (self._pieces or not text.isspace()):
            if self._pieces and _FIGURE_START.match(text):
                before = "".join(piece[-20:] for piece in self._pieces[-4:])
                if _FIGURES_MEET.search(f"{before.rpartition(_BREAK)[2]}\0{text[:8]}"):
                    self._pieces.append(" ")
            self._pieces.append(text)
            if in_link:
                self._linked += len(text.strip().encode())

    def _inline(self, element: Element, box: Box, in_link: bool) -> None:
        tag, start = element.tag, len(self.blocks)
        classes = element.get("class", "")
        if is_hidden(element) or (classes and _INLINE_CLUTTER.search(classes)):
            return
        if tag == "math":
            text = element.get("alttext") or formula(element)
            self._write(self._after_digit(text[:1].isdigit()) + text, in_link)
            return
        if tag == "sup":
            if element.find(".//a") is not None:
                return  # A footnote's "[3]" would pass for a citation of ours.
            if is_numerator(element):
                self._write(self._after_digit(True), in_link)
            elif text_of(element).lstrip("-−+").isdigit():
                self._write("^", in_link)  # Or 10² would become 102.
        child = Box(element, start)
        if tag == "a" and (address := element.get("href")) is not None:
            # A heading that links to itself is only a heading.
            is_anchor = self._tag in HEADINGS and address.startswith("#")
            in_link = not (is_anchor or _is_contact(element, address))
        first = len(self._pieces)
        self._walk(element, child, in_link)
        if len(self.blocks) > start:  # A link or a custom element around blocks.
            self._close(child, box)
        elif is_struck(element):
            self._strike(first, element.tail)
        elif tag in _SET_APART and not element.tail and _is_word_end(element):
            self._write(" ", False)

    def _after_digit(self, is_number: bool) -> str:
        """The space that keeps 1 and 1/2 from reading as 11/2."""
        return " " if is_number and self._pieces and self._pieces[-1][-1:].isdigit() else ""

    def _strike(self, first: int, tail: str | None) -> None:
        """Mark the pieces from `first` on as struck out, so that an old price reads as old."""
        text = "".join(self._pieces[first:]).replace("~~", "")
        if struck := text.strip():
            before, _, after = text.partition(struck)
            is_apart = not (tail or "").startswith(tuple(".,;:!?)"))
            self._pieces[first:] = [f"{before}~~{struck}~~{after}{' ' * is_apart}"]

    def _item(self, element: Element, box: Box, in_link: bool, bullet: str) -> None:
        self._flush()
        indent, list_id = self._indent, self._list_id
        self._bullet, self._indent = indent + bullet, indent + " " * len(bullet)
        self._list_id = list_id or box.start + 1
        self._block(element, box, in_link)
        self._bullet, self._indent, self._list_id = "", indent, list_id

    def _block(self, element: Element, box: Box, in_link: bool) -> None:
        self._flush()
        child, outer = Box(element, len(self.blocks)), self._tag
        if outer not in HEADINGS:
            self._tag = element.tag
        if element.tag == "pre":
            self._code(element)
        else:
            self._walk(element, child, in_link)
        if element.tag in _LEAVES and len(self.blocks) == child.start:
            if element.tag in ("td", "th") and not "".join(self._pieces).strip():
                self._write(icon_label(element), in_link)
            elif is_struck(element):
                self._strike(0, None)
        if element.tag == "table":
            self._table(child)
        self._close(child, box)
        self._tag = outer

    def _close(self, box: Box, parent: Box) -> None:
        self._flush()
        box.end = len(self.blocks)
        if box.end > box.start:
            parent.children.append(box)

    def _flush(self) -> None:
        if not self._pieces:
            return
        lines = "\n".join(map(one_line, "".join(self._pieces).split(_BREAK))).strip()
        if lines:
            size = len(lines.encode())
            text = (self._bullet or self._indent) + _HASHES.get(self._tag, "")
            text += re.sub("\n{3,}", "\n\n", lines) if "\n" in lines else lines
            self.blocks.append(Block(text, self._tag, size, min(self._linked, size), self._list_id))
            self._bullet = ""
        self._pieces.clear()
        self._linked = 0

    def _code(self, element: Element) -> None:
        code = _preformatted(element).strip("\n").rstrip()
        if code:
            names = " ".join(each.get("class", "") for each in element.iter("pre", "code"))
            language = match[1] if (match := _LANGUAGE.search(names)) else ""
            fence = "`" * (1 + max(map(len, re.findall("`{3,}", code)), default=2))
            text = f"{fence}{language}\n{code}\n{fence}"
            self.blocks.append(Block(text, "pre", len(code.encode()), 0))

    def _table(self, box: Box) -> None:
        """Merge a table's blocks into one, unless the table only lays out the page."""
        blocks = self.blocks[box.start :]
        cells = {cell.element: self.blocks[cell.start : cell.end] for cell in _cells(box)}
        if (
            len(cells) < 2
            or any(block.tag in ("table", "pre", "h1", "h2") for block in blocks)
            or any(sum(block.size for block in cell) > MAX_CELL for cell in cells.values())
        ):
            return
        rows = _grid(box.element, {key: " ".join(b.text for b in cells[key]) for key in cells})
        if max(map(len, rows), default=0) < 2:
            return
        inside = {id(block) for cell in cells.values() for block in cell}
        size, linked = sum(b.size for b in blocks), sum(b.linked for b in blocks)
        self.blocks[box.start :] = [block for block in blocks if id(block) not in inside]
        # Under a header row, links are data (a list of countries) and not navigation.
        headed = box.element.find(".//th") is not None
        self.blocks.append(Block(table(rows), "table", size, 0 if headed else linked))
        box.children.clear()


def _is_contact(link: Element, address: str) -> bool:
    """Whether a link spells out a phone number or an email address, which is a fact in itself."""
    return address.startswith(("tel:", "mailto:")) and bool(re.search(r"[@\d]", text_of(link)))


def _is_word_end(element: Element) -> bool:
    """Whether the next sibling starts a new word, which style sheets would have set apart."""
    after = element.getnext()
    if after is None or after.tag not in _SET_APART:
        return False
    before, first = text_of(element), text_of(after)[:1]
    return len(before) > 1 and (first.isupper() or (first.isdigit() and before[-1].isalnum()))


def _preformatted(parent: Element) -> str:
    text: str = parent.text or ""
    for element in parent:
        if element.tag not in _UNSEEN and element.tag != "button":
            text += _preformatted(element)
        if element.tag == "br" or (element.tag == "div" and not text.endswith("\n")):
            text += "\n"
        text += element.tail or ""
    return text


def _number(text: str | None, default: int) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default


def _cells(box: Box) -> list[Box]:
    if box.element.tag in ("td", "th"):
        return [box]
    return [cell for child in box.children for cell in _cells(child)]


def _grid(element: Element, texts: dict[Element, str]) -> list[list[str]]:
    """A table's rows, with merged cells spread out so that each value stays under its heading."""
    rows: list[list[str]] = []
    above: dict[tuple[int, int], str] = {}
    for y, line in enumerate(element.xpath("tr | */tr")):
        row: list[str] = []
        for cell in line.iterchildren("td", "th"):
            while (y, len(row)) in above:
                row.append(above.pop((y, len(row))))
            text = "" if is_hidden(cell) or is_hidden(line) else texts.get(cell, "")
            for x in range(min(_number(cell.get("colspan"), 1) or 1, MAX_SPAN)):
                for down in range(1, min(_number(cell.get("rowspan"), 1), MAX_SPAN)):
                    above[y + down, len(row)] = "" if x else text
                row.append("" if x else text)
        while (y, len(row)) in above:
            row.append(above.pop((y, len(row))))
        rows.append(row)
    return rows
