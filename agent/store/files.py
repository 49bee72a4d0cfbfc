"""Uploads, pictures and exports. They live in the database, so that replicas share them."""

import time
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from agent.errors import Problem
from agent.files import File
from agent.ids import new_id
from agent.store.database import Database
from agent.store.schema import files


class Files:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(
        self,
        visitor: str,
        conversation: str | None,
        file: File,
        check: Callable[[], None] = lambda: None,
    ) -> str:
        """`check` may refuse the file. No other file is added between it and this one."""
        key = new_id()
        with self._database.write("files") as connection:
            check()
            connection.execute(
                files.insert().values(
                    id=key,
                    visitor=visitor,
                    conversation=conversation,
                    name=file.name,
                    created=time.time(),
                    size=len(file.data),
                    data=file.data,
                )
            )
        return key

    def get(self, visitor: str, key: str) -> File:
        if file := self._newest(files.c.visitor == visitor, files.c.id == key):
            return file
        raise Problem("That file is no longer here.")

    def named(self, visitor: str, conversation: str, name: str) -> File | None:
        here = sa.and_(files.c.visitor == visitor, files.c.conversation == conversation)
        return self._newest(here, files.c.name == name)

    def ids(self, visitor: str) -> list[str]:
        with self._database.read() as connection:
            return list(connection.scalars(sa.select(files.c.id).where(files.c.visitor == visitor)))

    def _newest(self, *conditions: Any) -> File | None:
        query = sa.select(files).where(*conditions).order_by(files.c.created.desc()).limit(1)
        with self._database.read() as connection:
            row = connection.execute(query).first()
        return File(row.name, row.data) if row else None
