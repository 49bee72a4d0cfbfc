"""Searching the web, and reading pages and attached files. docs/research.md describes them."""

from tools.web.extract import extract_content, read_attachment
from tools.web.search import web_search

__all__ = ["extract_content", "read_attachment", "web_search"]
