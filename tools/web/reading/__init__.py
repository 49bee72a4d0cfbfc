"""Turns the bytes of a page or a file into readable text."""

from ._parsers.document import Document
from .reader import Moved, Reader

__all__ = ["Document", "Moved", "Reader"]
