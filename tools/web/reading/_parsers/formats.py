"""Decides what some bytes are, trusting their content above their labels, and reads them."""

import codecs
import json
import re
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote

from resiliparse.parse.encoding import bytes_to_str, map_encoding_to_html5

from .document import Document, Unreadable
from .page import read_html
from .text import check_length, clean, one_line

MAX_TITLE = 300

_PDF = re.compile(rb"%PDF-\d\.\d[^\r\n]{0,20}[\r\n]\s*(%|\d+\s+\d+\s+obj)")
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w-]+)", re.I)
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_HTML_START = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?(<!--[^>]*>\s*)*<(!doctype html|html|head|body)\b", re.I
)
_HTML_TAG = re.compile(r"<(html|body|title|script|div|p|h[1-6]|br|a|table|ul|pre)[\s/>]", re.I)
_TEXT_SUFFIXES = {".txt", ".md", ".markdown", ".csv", ".tsv", ".json"}


def parse(data: bytes, media_type: str = "", name: str = "") -> Document:
    """Read a document of any known format, or raise Unreadable."""
    file = _file_name(name)
    # PDF and Word libraries are imported on demand: most workers only ever see web pages.
    if data.startswith(b"%PDF-") or _PDF.search(data, 0, 1100):
        from .pdf import read_pdf

        document = read_pdf(data)
    elif data.startswith(b"PK\x03\x04"):
        from .word import read_docx

        document = read_docx(data)
    elif data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable(
            "This is an old or password-protected Office file; save it as a plain DOCX or PDF."
        )
    else:
        document = _read_text(data, media_type.lower(), file.suffix.lower())
    if not document.text.strip():
        raise Unreadable("This document is empty.")
    check_length(len(document.text))
    return replace(document, title=one_line(clean(document.title or file.name))[:MAX_TITLE])


def _file_name(name: str) -> PurePosixPath:
    if "://" in name:
        name = unquote(re.split("[?#]", name)[0])
    return PurePosixPath(name.replace("\\", "/"))


def _read_text(data: bytes, media_type: str, suffix: str) -> Document:
    text = _decode(data, media_type)
    start = text[:4096]
    if len(_CONTROL.findall(start)) > max(2, len(start) / 50):
        raise Unreadable("This is a binary file, not a web page, PDF, DOCX or text.")
    if start.lstrip().startswith(("{", "[")) and (pretty := _pretty_json(text)):
        return Document("", clean(pretty))
    labelled_html = "html" in media_type or suffix in (".html", ".htm", ".xhtml")
    labelled_text = media_type.startswith("text/") or suffix in _TEXT_SUFFIXES
    if _HTML_START.match(start) or (
        (labelled_html or (not labelled_text and start.lstrip().startswith("<")))
        and _HTML_TAG.search(text)
    ):
        return read_html(text)
    text = clean(text).strip("\n").rstrip()
    heading = re.match(r"# +(.+)", text)
    return Document(heading[1] if heading else "", text)


def _decode(data: bytes, media_type: str) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    declared = _CHARSET.search(media_type) or _CHARSET.search(data[:4096].decode("latin-1"))
    charset = map_encoding_to_html5(declared[1]) if declared else "cp1252"
    # UTF-8 goes first whatever the label says: other text is almost never valid as UTF-8.
    return bytes_to_str(data, "utf-8", "replace", [charset or "utf-8"])


def _pretty_json(text: str) -> str | None:
    try:
        return json.dumps(json.loads(text), ensure_ascii=False, indent=1)
    except ValueError:
        return None
    except RecursionError:
        raise Unreadable("This JSON is nested too deeply to read.") from None
