"""Reads a web page."""

from resiliparse.extract.html2text import extract_plain_text
from resiliparse.parse.html import HTMLTree

from .document import Document
from .text import clean


def read_html(html: str) -> Document:
    tree = HTMLTree.parse(html)
    text = extract_plain_text(tree, main_content=True) or extract_plain_text(tree)
    return Document(tree.title or "", clean(text))
