"""Decides what some bytes are, trusting their content above their labels, and reads them."""

import codecs
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote

from resiliparse.parse.encoding import bytes_to_str, detect_encoding, map_encoding_to_html5

from .document import Document, Unreadable
from .page import read_html
from .plain import read_csv, read_json, read_plain
from .text import check_length, clean, one_line

MAX_TITLE = 300

_HEADER_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w-]+)")
_MARKUP_CHARSET = re.compile(r"<(?:meta[^<>]+charset|\?xml[^<>]+encoding)\s*=\s*[\"']?([\w-]+)")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_HTML_START = re.compile(r"\s*(<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(!doctype html|html|head|body)\b")
_HTML_TAG = re.compile(
    r"<(meta|script|div|span|p|h[1-6]|br|a|b|table|ul|pre|article|main)[\s/>]", re.I
)
_TEXT_SUFFIXES = (".txt", ".md", ".markdown", ".csv", ".tsv", ".json")
# Python's codecs keep to the old standards. Browsers read these labels as their supersets.
_SUPERSETS = {
    "shift_jis": "cp932",
    "euc_jp": "euc_jis_2004",
    "iso2022_jp": "iso2022_jp_ext",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "euc_kr": "cp949",
    "iso8859-11": "cp874",
}


def parse(data: bytes, media_type: str = "", name: str = "") -> Document:
    """Read a document of any known format, or raise Unreadable."""
    file = _file_name(name)
    # The PDF and Word libraries are imported on demand: most workers only see web pages.
    if (start := _pdf_start(data)) >= 0:
        from .pdf import read_pdf

        document = read_pdf(data[start:])
    elif data.startswith(b"PK\x03\x04"):
        from .word import read_docx

        document = read_docx(data)
    elif data.startswith(b"\xd0\xcf\x11\xe0"):
        raise Unreadable(
            "This is an old or password-protected Office file; save it as a plain DOCX or PDF."
        )
    elif data.startswith(b"{\\rtf"):
        raise Unreadable("This is an RTF file; save it as DOCX, PDF or plain text.")
    else:
        document = _read_text(data, media_type.lower(), file.suffix.lower(), name)
    if not document.text.strip():
        raise Unreadable("This document has no text.")
    check_length(len(document.text))
    return replace(document, title=one_line(clean(document.title or file.name))[:MAX_TITLE])


def _file_name(name: str) -> PurePosixPath:
    if "://" in name:
        name = unquote(re.split("[?#]", name)[0])
    return PurePosixPath(name.replace("\\", "/"))


def _pdf_start(data: bytes) -> int:
    """Where a PDF begins, or -1. Download scripts may print a warning in front of it."""
    start = data.find(b"%PDF-", 0, 65_536)
    if start >= 0 and (not data[:start].strip(b"\xef\xbb\xbf \t\r\n") or b"%%EOF" in data[-16:]):
        return start
    return -1


def _read_text(data: bytes, media_type: str, suffix: str, name: str) -> Document:
    text = _decode(data, media_type)
    start = text[:4096].lstrip().lower()
    if len(_CONTROL.findall(start)) > max(2, len(start) / 50):
        raise Unreadable("This is a binary file, not a web page, PDF, DOCX or text.")
    check_length(len(text))
    if start.startswith(("{", "[")) and (document := read_json(text)):
        return document
    labelled_html = "html" in media_type or suffix in (".html", ".htm", ".xhtml")
    labelled_text = media_type.startswith("text/") or suffix in _TEXT_SUFFIXES
    may_be_html = labelled_html or (start.startswith("<") and not labelled_text)
    if _HTML_START.match(start) or (may_be_html and _HTML_TAG.search(text)):
        return read_html(text, name)
    if suffix in (".csv", ".tsv") or media_type.startswith(("text/csv", "text/tab-separated")):
        return read_csv(text)
    return read_plain(text)


def _decode(data: bytes, media_type: str) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", "replace")
    head = data[:8192].decode("latin-1").lower()
    labels = _HEADER_CHARSET.findall(media_type) + _MARKUP_CHARSET.findall(head)
    declared = [name for label in labels if (name := map_encoding_to_html5(label, False))]
    # UTF-8 goes first whatever the label says: other text is almost never valid as UTF-8.
    if not (data.isascii() and "iso2022_jp" in declared):  # But this one always is.
        with suppress(UnicodeDecodeError):
            return data.decode("utf-8-sig")
    first, *others = [_SUPERSETS.get(name, name) for name in declared] or [_undeclared(data)]
    return bytes_to_str(data, first, "replace", others)


def _undeclared(data: bytes) -> str:
    """The detector knows UTF-8 with a stray byte, but often mistakes Windows-1252 for its kin."""
    return "utf-8" if detect_encoding(data, 0, html5_compatible=False) == "utf-8" else "cp1252"
