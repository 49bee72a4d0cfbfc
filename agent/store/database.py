"""Connections, transactions and migrations, with failures put into plain words."""

import re
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic_core import from_json, to_json
from sqlalchemy.dialects import sqlite

from agent.errors import Problem
from agent.settings import Settings
from agent.store.schema import REVISION


class StorageProblem(Problem):
    """The database could not be read or written."""


class Database:
    def __init__(self, settings: Settings) -> None:
        self.is_sqlite = settings.database_url is None
        self.engine = _sqlite(settings.data_dir) if self.is_sqlite else _postgres(settings)
        # SQLite makes a second writer sleep and retry; queueing here wastes no time.
        self._writer: AbstractContextManager[Any] = (
            threading.Lock() if self.is_sqlite else nullcontext()
        )
        self.upsert = cache(self._upsert)  # building one takes longer than running it
        self._migrate()

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.TimeoutError) as error:
            raise _problem(error) from error
        except sa.exc.DatabaseError as error:
            if type(error) is not sa.exc.DatabaseError:  # its subclasses mean a fault of ours
                raise
            raise _problem(error) from error

    @contextmanager
    def write(self, lock: str | None = None, durable: bool = True) -> Iterator[sa.Connection]:
        """A transaction. Those that name the same `lock` run one at a time, on any replica.

        One that is not `durable` skips the wait for the disk. It survives a crash, and once a
        durable one has followed it, a power cut too.
        """
        with self._writer, self.read() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql(
                    f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}"
                )
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif lock:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(lock))))
            yield connection
            connection.commit()

    def _upsert(self, table: sa.Table, *replacing: str) -> sa.Insert:
        """An insert that, where the row exists, replaces these columns, or does nothing."""
        if self.is_sqlite:
            insert: Any = sqlite.insert(table)
        else:
            from sqlalchemy.dialects import postgresql

            insert = postgresql.insert(table)
        new = {name: insert.excluded[name] for name in replacing}
        statement: sa.Insert = (
            insert.on_conflict_do_update(index_elements=table.primary_key, set_=new)
            if new
            else insert.on_conflict_do_nothing()
        )
        return statement

    def _migrate(self) -> None:
        with self.read() as connection:
            if sa.inspect(connection).has_table("alembic_version"):
                version = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
                if version == REVISION:
                    return  # Alembic is slow to import, and seldom needed
        from alembic import command, config, util

        with self.write("migrate") as connection:
            options = config.Config(attributes={"connection": connection})
            scripts = str(Path(__file__).with_name("migrations"))
            options.set_main_option("script_location", scripts.replace("%", "%%"))
            try:
                command.upgrade(options, "head")
            except util.CommandError:
                raise Problem("The data was saved by a newer Dogeared. Upgrade this one.") from None


def _sqlite(folder: Path) -> sa.Engine:
    folder = folder.expanduser()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "dogeared.db").touch(mode=0o600)
    except OSError as error:
        raise StorageProblem(
            f"Cannot keep data in {folder}: {error.strerror}. Set DOGEARED_DATA_DIR."
        ) from None
    url = sa.URL.create("sqlite", database=str(folder / "dogeared.db"))
    # With no isolation level, the driver leaves beginning transactions to write().
    engine = _engine(url, connect_args={"timeout": 30, "isolation_level": None})

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON;")

    return engine


def _postgres(settings: Settings) -> sa.Engine:
    assert settings.database_url is not None
    try:
        url = sa.make_url(settings.database_url.get_secret_value())
    except (ValueError, sa.exc.ArgumentError):
        url = sa.URL.create("unreadable")
    if not url.drivername.startswith("postgres"):
        raise Problem("DOGEARED_DATABASE_URL must look like postgresql://user:password@host/name.")
    url = url.set(drivername="postgresql+psycopg")
    waits = {"connect_timeout": 5, "tcp_user_timeout": 15_000}
    return _engine(url, pool_pre_ping=True, connect_args=waits)


def _engine(url: sa.URL, **options: Any) -> sa.Engine:
    return sa.create_engine(
        url,
        hide_parameters=True,  # they hold people's messages
        json_serializer=_json,
        json_deserializer=from_json,
        **options,
    )


def _json(value: object) -> str:
    """Without NUL, which would make PostgreSQL refuse every query on the value's fields."""
    text = to_json(value).decode()
    return re.sub(r"(\\\\)|\\u0000", r"\1", text) if "\\u0000" in text else text


def _problem(error: Exception) -> StorageProblem:
    cause = str(getattr(error, "orig", error)).lower()
    if "full" in cause or "no space" in cause or "disk i/o" in cause:
        return StorageProblem(
            "The disk is full or failing, so nothing can be saved. Free some space."
        )
    if "not a database" in cause or "malformed" in cause:
        return StorageProblem("The database file is damaged. Restore it from a backup.")
    if "readonly" in cause or "read-only" in cause:
        return StorageProblem("The database is read-only, so nothing can be saved.")
    if "authentication" in cause or "does not exist" in cause:
        return StorageProblem("The database refused the name, user or password in its address.")
    return StorageProblem("The database cannot be reached just now. Try again in a moment.")
