"""Reads a PDF's text layer, page by page."""

from contextlib import closing

import pypdfium2
from pypdfium2.raw import FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY

from .document import Document, Unreadable
from .text import check_length, clean, iso_day

MAX_PAGES = 5000


def read_pdf(data: bytes) -> Document:
    try:
        with closing(pypdfium2.PdfDocument(data)) as pdf:
            pages = _pages(pdf)
            title, created = map(pdf.get_metadata_value, ("Title", "CreationDate"))
    except pypdfium2.PdfiumError as error:
        if error.err_code in (FPDF_ERR_PASSWORD, FPDF_ERR_SECURITY):
            raise Unreadable("This PDF needs a password; save a copy without one.") from None
        raise Unreadable("This PDF is damaged or incomplete.") from None
    if not any(pages):
        raise Unreadable("This PDF has no text layer; if it is a scan, run OCR on it first.")
    text = "\n\n".join(f"\f[Page {n}]\n{page}" for n, page in enumerate(pages, 1))
    return Document(title, text, iso_day(created), len(pages))


def _pages(pdf: pypdfium2.PdfDocument) -> list[str]:
    if len(pdf) > MAX_PAGES:
        raise Unreadable(f"This PDF is too long to read (over {MAX_PAGES:,} pages).")
    pages, length = [], 0
    for page in pdf:
        with closing(page):
            pages.append(clean(page.get_textpage().get_text_range()).strip())
        length += len(pages[-1])
        check_length(length)
    return pages
