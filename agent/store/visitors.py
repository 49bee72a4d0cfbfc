"""Visitors' preferences, and everything of theirs taken together."""

import time
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from agent.store.database import Database
from agent.store.schema import changes, conversations, counters, files, records, sources, visitors
from agent.visitor import OWNER, Preferences

DAY = 86_400
UNDO_DAYS = 90

# Every turn runs these, and building a statement takes longer than running it.
_VISITOR: sa.BindParameter[str] = sa.bindparam("visitor")
_PREFERENCES = sa.select(visitors.c.preferences).where(visitors.c.id == _VISITOR)
_SIZES = sa.union_all(
    sa.select(files.c.visitor, files.c.size),
    sa.select(changes.c.visitor, changes.c.size),  # each holds the records that it wrote
    sa.select(conversations.c.visitor, sources.c.size).join_from(sources, conversations),
).subquery()
_STORED = sa.select(
    sa.func.sum(sa.case((_SIZES.c.visitor == _VISITOR, _SIZES.c.size), else_=0)),
    sa.func.sum(_SIZES.c.size),
).where(_SIZES.c.visitor != OWNER)


class Visitors:
    def __init__(self, database: Database) -> None:
        self._database = database

    def preferences(self, visitor: str) -> Preferences:
        with self._database.read() as connection:
            stored = connection.scalar(_PREFERENCES, {"visitor": visitor})
        return Preferences.model_validate(stored or {})

    def set_preferences(self, visitor: str, preferences: Preferences) -> None:
        self._put(visitor, preferences, "preferences", "seen")

    def keep(self, visitor: str) -> None:
        """Note a visitor who is about to store something."""
        self._put(visitor, Preferences(), "seen")

    def touch(self, visitor: str) -> None:
        """Put off a known visitor's expiry."""
        with self._database.write(durable=False) as connection:
            connection.execute(
                visitors.update().where(visitors.c.id == visitor), {"seen": time.time()}
            )

    def stored_bytes(self, visitor: str) -> tuple[int, int]:
        """What this visitor keeps, and what all visitors but the owner keep together."""
        with self._database.read() as connection:
            mine, everyone = connection.execute(_STORED, {"visitor": visitor}).one()
        return mine or 0, everyone or 0

    def all_records(self, visitor: str) -> dict[str, dict[str, Any]]:
        """By kind, then by key."""
        found: dict[str, dict[str, Any]] = {}
        with self._database.read() as connection:
            for row in connection.execute(sa.select(records).where(records.c.visitor == visitor)):
                found.setdefault(row.kind, {})[row.key] = row.value
        return found

    def forget(self, visitor: str) -> None:
        """Delete all of a visitor's data. Today's counts stay, or this would lift their caps."""
        with self._database.write(visitor) as connection:
            for table in (conversations, files, records, changes):
                connection.execute(table.delete().where(table.c.visitor == visitor))
            connection.execute(visitors.delete().where(visitors.c.id == visitor))

    def sweep(self, idle_days: int) -> None:
        """Delete idle visitors, and leftovers that nobody can reach any more."""
        now = time.time()
        idle = sa.and_(visitors.c.seen < now - idle_days * DAY, visitors.c.id != OWNER)
        yesterday = f"{datetime.fromtimestamp(now - DAY, UTC):%Y-%m-%d}"
        with self._database.write() as connection:
            gone = list(connection.scalars(sa.select(visitors.c.id).where(idle)))
            loose = files.c.conversation.is_(None)
            connection.execute(files.delete().where(loose, files.c.created < now - DAY))
            connection.execute(changes.delete().where(changes.c.created < now - UNDO_DAYS * DAY))
            personal = counters.c.subject != ""
            connection.execute(counters.delete().where(personal, counters.c.day < yesterday))
        for visitor in gone:
            self.forget(visitor)

    def _put(self, visitor: str, preferences: Preferences, *replacing: str) -> None:
        row = {"id": visitor, "seen": time.time(), "preferences": preferences.model_dump()}
        with self._database.write(durable="preferences" in replacing) as connection:
            connection.execute(self._database.upsert(visitors, *replacing), row)
