"""Reads a DOCX file as light Markdown.

python-docx opens the package. The XML is walked here because its own paragraphs leave out tracked
insertions, content controls and text boxes.
"""

import io
import re
import zipfile
from collections.abc import Iterator

import docx
from docx.document import Document as WordFile
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from .document import Document, Unreadable
from .layout import MAX_SPAN, Element
from .maths import formula
from .text import clean, one_line, table

MAX_UNPACKED = 100_000_000
MAX_XML = 30_000_000
MAX_QUOTED = 120  # characters of the text that a comment is about

_PARAGRAPH, _TABLE, _ROW, _CELL = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc"))
_RUN, _TEXT, _EQUATION = map(qn, ("w:r", "w:t", "m:oMath"))
_MARKS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_SKIPPED = (qn("w:pPr"), qn("w:del"), qn("w:moveFrom"), _FALLBACK)
_OFF = ("0", "false", "off")
_NOTES = (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
_COMMENT_START, _COMMENT_END, _ID = map(qn, ("w:commentRangeStart", "w:commentRangeEnd", "w:id"))
_PAGE_NUMBER = re.compile(r"\W*(page\s*)?\d+(\s*(of|/)\s*\d+)?\W*", re.I)


def read_docx(data: bytes) -> Document:
    try:
        _check_size(data)
        file = docx.Document(io.BytesIO(data))
        prefixes = {style.style_id: _prefix(style.name or "") for style in file.styles}
        parts = [file.element.body, *_related(file, *_NOTES)]
        headers, footers = _margins(file, "header"), _margins(file, "footer")
        comments = [each for part in _related(file, RELATIONSHIP_TYPE.COMMENTS) for each in part]
        title = file.core_properties.title
    except (Unreadable, MemoryError):
        raise
    except Exception:  # zipfile, zlib, lxml and python-docx each have their own errors.
        raise Unreadable("This ZIP file is not a DOCX document, or it is damaged.") from None
    blocks = [
        *_once("Page header:", headers),
        *(block for part in parts for block in _blocks(part, prefixes)),
        *_once("Page footer:", footers),
        *_comments(comments, parts),
    ]
    text = "\n\n".join(blocks)
    # No date: a Word file usually carries the day on which its template was made.
    return Document("" if title == "Word Document" else title, clean(text))


def _check_size(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        entries = archive.infolist()
    xml = sum(entry.file_size for entry in entries if entry.filename.endswith((".xml", ".rels")))
    if xml > MAX_XML or sum(entry.file_size for entry in entries) > MAX_UNPACKED:
        raise Unreadable("This file is too large to read once it is unpacked.")


def _related(file: WordFile, *kinds: str) -> list[Element]:
    relations = file.part.rels.values()
    return [parse_xml(each.target_part.blob) for each in relations if each.reltype in kinds]


def _margins(file: WordFile, kind: str) -> list[Element]:
    """The headers or footers that are printed. A file also keeps those that are switched off."""
    sections, names = list(file.sections), [kind]
    if any(section.different_first_page_header_footer for section in sections):
        names.insert(0, f"first_page_{kind}")
    if file.settings.odd_and_even_pages_header_footer:
        names.append(f"even_page_{kind}")
    margins = (getattr(section, name) for section in sections for name in names)
    return [margin.part.element for margin in margins if not margin.is_linked_to_previous]


def _once(label: str, margins: list[Element]) -> Iterator[str]:
    """Each paragraph of some headers or footers once, and no bare page number."""
    seen = set()
    for margin in margins:
        is_numbered = margin.xpath("(.//w:instrText | .//@w:instr)[contains(., 'PAGE')]")
        for block in _blocks(margin, {}):
            if block.strip() and not (is_numbered and _PAGE_NUMBER.fullmatch(block)):
                if one_line(block) not in seen:
                    yield label + ("\n" if block.startswith("|") else " ") + block
                seen.add(one_line(block))


def _comments(comments: list[Element], parts: list[Element]) -> Iterator[str]:
    subjects = _subjects(parts) if comments else {}
    for comment in comments:
        if text := one_line(_text(comment)):
            author, subject = comment.get(qn("w:author")), subjects.get(comment.get(_ID))
            by, on = f" by {author}" if author else "", f" on “{subject}”" if subject else ""
            yield f"Comment{by}{on}: {text}"


def _subjects(parts: list[Element]) -> dict[str, str]:
    """The words that each comment is attached to, by its id."""
    words: list[str] = []
    starts, subjects = {}, {}
    for part in parts:
        for element in part.iter(_COMMENT_START, _COMMENT_END, _RUN, _PARAGRAPH):
            key = element.get(_ID)
            if element.tag == _COMMENT_START:
                starts[key] = len(words)
            elif element.tag != _COMMENT_END:
                words.append(_run(element) if element.tag == _RUN else " ")
            elif key in starts:
                text = one_line("".join(words[starts[key] :]))
                subjects[key] = text[:MAX_QUOTED] + "…" * (len(text) > MAX_QUOTED)
    return subjects


def _prefix(style: str) -> str:
    if heading := re.fullmatch(r"title|heading ([1-6])", style, re.I):
        return "#" * int(heading[1] or 1) + " "
    return "- " if style.lower().startswith(("list bullet", "list number")) else ""


def _blocks(parent: Element, prefixes: dict[str, str]) -> Iterator[str]:
    for element in parent:
        if element.tag == _TABLE:
            yield table(_rows(element))
        elif element.tag != _PARAGRAPH:
            yield from _blocks(element, prefixes)
        elif text := _text(element).strip():
            listed = element.pPr is not None and element.pPr.numPr is not None
            yield (prefixes.get(element.style) or ("- " if listed else "")) + text


def _text(parent: Element) -> str:
    parts = []
    for element in parent:
        if element.tag == _TEXT:
            parts.append(element.text or "")
        elif element.tag == _EQUATION:
            parts.append(formula(element))
        elif element.tag == _RUN:
            parts.append(_run(element))
        elif element.tag == _PARAGRAPH:  # In a cell or a text box.
            parts.append(f"\n{_text(element)}\n")
        elif element.tag not in _SKIPPED:
            parts.append(_MARKS.get(element.tag) or _text(element))
    return "".join(parts).replace("~~~~", "")  # Word cuts one struck phrase into many runs.


def _run(run: Element) -> str:
    """A run's text, with the formatting that changes what it says."""
    text, look = _text(run), run.find(qn("w:rPr"))
    if look is None or not text.strip():
        return text
    on = {each.tag: each.get(qn("w:val")) for each in look if each.get(qn("w:val")) not in _OFF}
    if qn("w:vanish") in on:
        return ""
    if on.get(qn("w:vertAlign")) == "superscript" and text.lstrip("-−+").isdigit():
        return "^" + text
    return f"~~{text}~~" if qn("w:strike") in on or qn("w:dstrike") in on else text


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """The nearest descendants with this tag: content controls may wrap rows and cells."""
    for element in parent:
        yield from [element] if element.tag == tag else _within(element, tag)


def _rows(element: Element) -> list[list[str]]:
    """A table's rows, with merged cells spread out so that each value stays under its heading."""
    rows: list[list[str]] = []
    for line in _within(element, _ROW):
        above, row = rows[-1] if rows else [], [""] * min(line.grid_before, MAX_SPAN)
        for cell in _within(line, _CELL):
            continued = cell.vMerge == "continue" and len(row) < len(above)
            row.append(above[len(row)] if continued else _text(cell))
            row += [""] * (min(cell.grid_span, MAX_SPAN) - 1)
        rows.append(row)
    return rows
