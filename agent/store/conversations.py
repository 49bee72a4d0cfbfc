"""A visitor's conversations, and the sources that each has gathered."""

from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from agent.errors import Problem
from agent.events import SourceCard
from agent.store.database import Database
from agent.store.schema import conversations, sources, turns


class NotFound(Problem):
    """Also what a visitor is told of someone else's conversation."""

    def __init__(self) -> None:
        super().__init__("There is no such conversation.")


class Conversation(BaseModel):
    id: str
    title: str
    assistant: str
    updated: float
    memory: dict[str, Any] = {}
    summary: str = ""
    summary_through: int = 0


class Conversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, visitor: str, key: str) -> Conversation:
        with self._database.read() as connection:
            row = connection.execute(sa.select(conversations).where(_owned(visitor, key))).first()
        if row is None:
            raise NotFound
        return Conversation(**row._mapping)

    def search(self, visitor: str, text: str = "", limit: int | None = None) -> list[Conversation]:
        """Those that hold every word of the text, newest first."""
        table = conversations.c
        query = sa.select(table.id, table.title, table.assistant, table.updated)
        for word in text.split()[:10]:
            said = sa.exists().where(
                turns.c.conversation == table.id,
                ~turns.c.replaced,
                turns.c.words.contains(word.casefold(), autoescape=True),
            )
            query = query.where(table.title.icontains(word, autoescape=True) | said)
        query = query.where(table.visitor == visitor).order_by(table.updated.desc()).limit(limit)
        with self._database.read() as connection:
            return [Conversation(**row._mapping) for row in connection.execute(query)]

    def rename(self, visitor: str, key: str, title: str) -> None:
        self._change(conversations.update().where(_owned(visitor, key)).values(title=title))

    def delete(self, visitor: str, key: str) -> None:
        self._change(conversations.delete().where(_owned(visitor, key)))

    def set_summary(self, key: str, summary: str, through: int) -> None:
        """Ignored if the user has meanwhile edited away the turn that it ends with."""
        stands = sa.exists().where(turns.c.id == through, ~turns.c.replaced)
        update = conversations.update().where(conversations.c.id == key, stands)
        with self._database.write(key) as connection:
            connection.execute(update.values(summary=summary, summary_through=through))

    def source_cards(self, key: str) -> list[SourceCard]:
        query = sa.select(sources.c.card).where(sources.c.conversation == key).order_by(sources.c.n)
        with self._database.read() as connection:
            return [SourceCard.model_validate_json(card) for card in connection.scalars(query)]

    def source_text(self, key: str, n: int) -> str:
        query = sa.select(sources.c.text).where(sources.c.conversation == key, sources.c.n == n)
        with self._database.read() as connection:
            return connection.scalar(query) or ""

    def _change(self, statement: sa.Update | sa.Delete) -> None:
        with self._database.write() as connection:
            if not connection.execute(statement).rowcount:
                raise NotFound


def _owned(visitor: str, key: str) -> sa.ColumnElement[bool]:
    return sa.and_(conversations.c.id == key, conversations.c.visitor == visitor)
