"""Reads a web page."""

from lxml import etree  # type: ignore[import-untyped, unused-ignore]

from .barriers import check_for_barrier
from .content import main_content
from .document import Document, Unreadable
from .layout import Element, Layout, join
from .metadata import Metadata
from .text import clean

_TOO_DEEP = "This page is nested too deeply to read."


def read_html(html: str) -> Document:
    root = _tree(html)
    metadata = Metadata(root)
    try:
        layout = Layout(root)
        blocks = main_content(layout, discussion=metadata.is_discussion)
        check_for_barrier(layout, blocks, metadata)
    except RecursionError:
        raise Unreadable(_TOO_DEEP) from None
    return Document(metadata.title, clean(join(blocks)), metadata.date)


def _tree(html: str) -> Element:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    # Browsers read on after these end tags, but libxml2 would not.
    root = etree.HTML(html.replace("</body>", "").replace("</html>", "").encode(), parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise Unreadable(_TOO_DEEP)
    if root is None:
        raise Unreadable("This page has no text.")
    return root
