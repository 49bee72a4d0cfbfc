"""Every write to records keeps what it replaced, so that any tool's change can be undone."""

import time
from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa
from pydantic_core import from_json, to_json

from agent.errors import Problem
from agent.store.database import Database
from agent.store.schema import changes, records

Row = list[Any]  # a record's words and value
_KEYS_PER_QUERY = 2_000


class Changes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def undo(self, visitor: str, change: str | None) -> str:
        """Undo a change, or the latest that stands, and say so."""
        standing = sa.and_(changes.c.visitor == visitor, ~changes.c.undone)
        newest_first = changes.c.id.desc()
        with self._database.write(visitor) as connection:
            change = change or connection.scalar(
                sa.select(changes.c.change).where(standing).order_by(newest_first).limit(1)
            )
            this = sa.and_(standing, changes.c.change == change)
            writes = connection.execute(sa.select(changes).where(this).order_by(newest_first)).all()
            if not writes:
                raise Problem("There is nothing to undo.")
            for write in writes:
                entries = from_json(write.entries)
                now = _rows(connection, visitor, write.kind, list(entries))
                if any(now.get(key) != after for key, (_, after) in entries.items()):
                    raise Problem("That has been changed again since. Undo the later change first.")
                before = {key: row for key, (row, _) in entries.items()}
                _store(self._database, connection, visitor, write.kind, before)
            connection.execute(changes.update().where(this).values(undone=True, entries="", size=0))
        return f"Undid {writes[0].label or 'the change'}."

    def standing(self, visitor: str, among: Collection[str]) -> set[str]:
        """Those of the changes that can still be undone."""
        if not among:
            return set()
        query = sa.select(changes.c.change).where(
            changes.c.visitor == visitor, changes.c.change.in_(among), ~changes.c.undone
        )
        with self._database.read() as connection:
            return set(connection.scalars(query))


def apply(
    database: Database,
    connection: sa.Connection,
    visitor: str,
    kind: str,
    rows: Mapping[str, Row | None],
    change: str,
    label: str,
) -> None:
    before = _rows(connection, visitor, kind, list(rows))
    entries = to_json({key: [before.get(key), row] for key, row in rows.items()}).decode()
    _store(database, connection, visitor, kind, rows)
    connection.execute(
        changes.insert().values(
            visitor=visitor,
            change=change,
            label=label,
            created=time.time(),
            undone=False,
            kind=kind,
            size=len(entries),
            entries=entries,
        )
    )


def _rows(connection: sa.Connection, visitor: str, kind: str, keys: list[str]) -> dict[str, Row]:
    found: dict[str, Row] = {}
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        some = records.c.key.in_(keys[start : start + _KEYS_PER_QUERY])
        query = sa.select(records).where(records.c.visitor == visitor, records.c.kind == kind, some)
        found |= {row.key: [row.words, row.value] for row in connection.execute(query)}
    return found


def _store(
    database: Database,
    connection: sa.Connection,
    visitor: str,
    kind: str,
    rows: Mapping[str, Row | None],
) -> None:
    kept = [
        {"visitor": visitor, "kind": kind, "key": key, "words": row[0], "value": row[1]}
        for key, row in rows.items()
        if row
    ]
    if kept:
        connection.execute(database.upsert(records, "words", "value"), kept)
    if gone := [{"gone": key} for key, row in rows.items() if row is None]:
        mine = sa.and_(records.c.visitor == visitor, records.c.kind == kind)
        connection.execute(
            records.delete().where(mine, records.c.key == sa.bindparam("gone")), gone
        )
