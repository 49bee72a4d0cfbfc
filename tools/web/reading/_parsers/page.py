"""Reads a web page."""

import re

from lxml import etree  # type: ignore[import-untyped, unused-ignore]

from .barriers import check_for_barrier
from .content import main_content
from .document import Document, Unreadable
from .layout import Element, Layout, join
from .metadata import Metadata
from .text import clean

_TOO_DEEP = "This page is nested too deeply to read."
# Unlike a browser, libxml2 stops at the first two, and nests old pages' unclosed <font> tags.
_TROUBLESOME = re.compile(r"<(?:/body|/html|/?font)(?:\s[^<>]*)?>", re.I)


def read_html(html: str, url: str) -> Document:
    root = _tree(html)
    metadata = Metadata(root)
    try:
        layout = Layout(root)
        blocks = main_content(layout, discussion=metadata.is_discussion)
        check_for_barrier(layout, blocks, metadata, url)
    except RecursionError:
        raise Unreadable(_TOO_DEEP) from None
    return Document(metadata.title, clean(join(blocks)), metadata.date)


def _tree(html: str) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    root = etree.HTML(_TROUBLESOME.sub("", html).encode(), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise Unreadable(_TOO_DEEP)
    if root is None:
        raise Unreadable("This page has no text.")
    return root
