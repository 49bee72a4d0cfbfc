"""Reads a PDF's text layer, page by page."""

from contextlib import closing
from ctypes import c_double

import pypdfium2
from pypdfium2 import raw

from .document import Document, Unreadable
from .text import check_length, clean, iso_day

MAX_PAGES = 5000


def read_pdf(data: bytes) -> Document:
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            pages = _pages(pdf)
            title, created = map(pdf.get_metadata_value, ("Title", "CreationDate"))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("This PDF needs a password; save a copy without one.") from None
        raise Unreadable("This PDF is damaged or incomplete.") from None
    if not any(pages):
        raise Unreadable("This PDF has no text layer; if it is a scan, run OCR on it first.")
    if title.lower() in ("untitled", "(anonymous)"):
        title = ""
    text = "\n\n".join(f"\f[Page {n}]\n{page}" for n, page in enumerate(pages, 1))
    return Document(title, text, iso_day(created), len(pages))


def _pages(pdf: pypdfium2.PdfDocument) -> list[str]:
    if len(pdf) > MAX_PAGES:
        raise Unreadable(f"This PDF is too long to read (over {MAX_PAGES:,} pages).")
    pages, length = [], 0
    for page in pdf:
        with closing(page):
            pages.append(_text(page.get_textpage()))
        length += len(pages[-1])
        check_length(length)
    return pages


def _text(page: pypdfium2.PdfTextPage) -> str:
    """A PDF has only lines. A wider gap than usual between two of them ends a paragraph."""
    lines = page.get_text_range().split("\r\n")
    gaps, end = [], -2
    for above in lines[:-1]:
        end += 2 + len(above.encode("utf-16-le")) // 2  # PDFium counts in UTF-16 units.
        gaps.append(_baseline(page, end - 1) - _baseline(page, end + 2))
    downward = sorted(gap for gap in gaps if gap > 0)
    usual = downward[len(downward) // 4] if downward else 0
    parts = [lines[0].rstrip()]
    for gap, line in zip(gaps, lines[1:], strict=True):
        if gap > 1.3 * usual:
            parts.append("\n\n")
        else:  # Mend a wrapped sentence, but keep the rows of a table or a list apart.
            parts.append(" " if line[:1].islower() else "\n")
        parts.append(line.rstrip())
    return clean("".join(parts)).strip()


def _baseline(page: pypdfium2.PdfTextPage, offset: int) -> float:
    x, y = c_double(), c_double()
    index = raw.FPDFText_GetCharIndexFromTextIndex(page.raw, offset)
    raw.FPDFText_GetCharOrigin(page.raw, index, x, y)
    return y.value
