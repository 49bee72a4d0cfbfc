"""Reads a PDF's text layer, page by page."""

from contextlib import closing

import pypdfium2
from pypdfium2 import raw

from .document import NO_TEXT_LAYER, Document, Unreadable
from .pdf_forms import filled_in
from .pdf_text import page_text
from .text import check_length, iso_day

MAX_PAGES = 5000
_STAMP = 100  # A scan may carry this many typed characters, such as a page or case number.
_OUTLINES = 50  # So many shapes on a page without text may be letters.


def read_pdf(data: bytes) -> Document:
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            pdf.init_forms()
            pages = _pages(pdf)
            title, created = map(pdf.get_metadata_value, ("Title", "CreationDate"))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("This PDF needs a password; save a copy without one.") from None
        raise Unreadable("This PDF is damaged or incomplete.") from None
    if all(page in ("", NO_TEXT_LAYER) for page in pages):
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
            pages.append(_read_page(page))
        length += len(pages[-1])
        check_length(length)
    return pages


def _read_page(page: pypdfium2.PdfPage) -> str:
    layer = page.get_textpage()
    parts = [page_text(layer)]
    if len(parts[0]) < _STAMP and _is_picture(page, has_text=bool(parts[0])):
        parts.append(NO_TEXT_LAYER)
    if fields := filled_in(page, layer):
        parts.append(f"Filled in on this page:\n{fields}")
    return "\n\n".join(filter(None, parts))


def _is_picture(page: pypdfium2.PdfPage, has_text: bool) -> bool:
    """Tells a scan from a blank page, and from a title beside a logo."""
    images = [each.get_bounds() for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    if not has_text:
        return bool(images or raw.FPDFPage_CountObjects(page) > _OUTLINES)
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in images)
    return bool(area > page.get_width() * page.get_height() / 2)
