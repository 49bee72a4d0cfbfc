"""Dogeared's core. It knows no particular tool and no interface; tools import from here."""

from agent import views
from agent.context import Context
from agent.errors import Problem
from agent.evidence.passages import Passage, best_passages
from agent.evidence.sources import Source
from agent.files import File, FileName
from agent.settings import ToolSettings
from agent.threads import in_thread
from agent.tool import Result, tool
from agent.visitor import Visitor

__all__ = [
    "Context",
    "File",
    "FileName",
    "Passage",
    "Problem",
    "Result",
    "Source",
    "ToolSettings",
    "Visitor",
    "best_passages",
    "in_thread",
    "tool",
    "views",
]
