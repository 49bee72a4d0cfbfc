"""Reads a DOCX file as light Markdown."""

import io

import docx
from docx.table import Table

from .document import Document, Unreadable
from .text import clean, table


def read_docx(data: bytes) -> Document:
    try:
        file = docx.Document(io.BytesIO(data))
    except Exception:
        raise Unreadable("This ZIP file is not a DOCX document, or it is damaged.") from None
    parts = [
        table([[c.text for c in r.cells] for r in p.rows]) if isinstance(p, Table) else p.text
        for p in file.iter_inner_content()
    ]
    return Document(file.core_properties.title, clean("\n\n".join(filter(None, parts))))
