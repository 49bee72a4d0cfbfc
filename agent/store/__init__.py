"""Everything that lasts, in SQLite or PostgreSQL. All methods block; call them in a thread."""

from typing import TypeVar

from pydantic import BaseModel

from agent.context import Change
from agent.settings import Settings
from agent.store.changes import Changes
from agent.store.conversations import Conversations
from agent.store.counters import Counters
from agent.store.database import Database
from agent.store.files import Files
from agent.store.records import Records
from agent.store.turns import Turns
from agent.store.visitors import Visitors

R = TypeVar("R", bound=BaseModel)


class Store:
    def __init__(self, settings: Settings) -> None:
        self.database = Database(settings)
        self.visitors = Visitors(self.database)
        self.conversations = Conversations(self.database)
        self.turns = Turns(self.database)
        self.files = Files(self.database)
        self.changes = Changes(self.database)
        self.counters = Counters(self.database)

    def records(self, visitor: str, kind: str, model: type[R], change: Change) -> Records[R]:
        return Records(self.database, visitor, kind, model, change)

    def close(self) -> None:
        self.database.engine.dispose()
