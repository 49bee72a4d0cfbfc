"""Turns: their events, and how processes agree on which are still running."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from agent import events
from agent.errors import Problem
from agent.events import Done, Event, Question, SourceFound, Suggestions, only
from agent.evidence.sources import Source
from agent.store.conversations import Conversation
from agent.store.database import Database
from agent.store.schema import conversations, files, running, sources, turns

# A running turn beats twice a second. After this long in silence, its process is taken for dead.
DEAD_SECONDS = 8
INTERRUPTED = "The server stopped before this answer was finished."

_LOG: TypeAdapter[list[Event]] = TypeAdapter(list[Event])
# Every turn runs these, and building a statement takes longer than running it.
_RUNNING = sa.select(running).where(running.c.conversation == sa.bindparam("key"))
_ALIVE = sa.select(running.c.visitor).where(running.c.beat > sa.bindparam("since"))
_ADD = turns.insert().returning(turns.c.id)
_REWRITE = turns.update().where(turns.c.id == sa.bindparam("turn"))


class Busy(Problem):
    def __init__(self) -> None:
        super().__init__("This conversation is still answering. Try again in a moment.")


@dataclass(frozen=True)
class StoredTurn:
    id: int
    log: list[Event]

    @property
    def done(self) -> Done | None:
        return next(iter(only(Done, self.log[-2:])), None)


@dataclass(frozen=True)
class Snapshot:
    """A running turn at one moment. `log` is None if it has not changed since the last."""

    conversation: str
    turn: int
    log: list[Event] | None
    sources: list[Source]
    memory: dict[str, Any] | None

    @property
    def is_final(self) -> bool:
        return bool(self.log and isinstance(self.log[-1], Done))


class Turns:
    def __init__(self, database: Database) -> None:
        self._database = database

    def begin(
        self,
        visitor: str,
        conversation: Conversation,
        question: Question,
        replacing: int | None,
        most_running: tuple[int, int] | None,
    ) -> int:
        """Store a question and mark its turn as running. `most_running` is (each, all)."""
        key, now = conversation.id, time.time()
        with self._database.write("running") as connection:
            if connection.execute(_RUNNING, {"key": key}).first():
                raise Busy
            if most_running:
                _check_running(connection, visitor, *most_running)
            row = conversation.model_dump() | {"visitor": visitor, "updated": now}
            changed = (
                "assistant",
                "updated",
                *(["memory", "summary", "summary_through"] if replacing else []),
            )
            connection.execute(self._database.upsert(conversations, *changed), row)
            if replacing:
                later = sa.and_(turns.c.conversation == key, turns.c.id >= replacing)
                connection.execute(turns.update().where(later).values(replaced=True))
            if attached := [attachment.id for attachment in question.attachments]:
                loose = sa.and_(files.c.id.in_(attached), files.c.conversation.is_(None))
                connection.execute(files.update().where(loose).values(conversation=key))
            row = {"conversation": key, "replaced": False, **_columns([question])}
            turn: int = connection.execute(_ADD, row).scalar_one()
            row = {"conversation": key, "turn": turn, "visitor": visitor, "beat": now, "signal": ""}
            connection.execute(running.insert(), row)
        return turn

    def save(self, snapshots: Sequence[Snapshot]) -> dict[int, str]:
        """Store progress and beat. Returns, for each turn still ours, its signals after commas."""
        ours = running.c.turn.in_([snapshot.turn for snapshot in snapshots])
        beat = running.update().where(ours).values(beat=time.time())
        with self._database.write(durable=any(s.is_final for s in snapshots)) as connection:
            rows = connection.execute(beat.returning(running.c.turn, running.c.signal))
            signals: dict[int, str] = {row.turn: row.signal for row in rows}
            for snapshot in snapshots:
                if snapshot.turn in signals:
                    self._save(connection, snapshot)
        return signals

    def signal(self, conversation: str, signal: str) -> None:
        """Leave word for the conversation's running turn, in whichever process it is."""
        update = running.update().where(running.c.conversation == conversation)
        with self._database.write() as connection:
            new = update.where(~running.c.signal.contains(signal, autoescape=True))
            connection.execute(new.values(signal=running.c.signal + f",{signal}"))

    def close_if_silent(self, conversation: str, seconds: float = DEAD_SECONDS) -> bool:
        """End a turn whose process died, keeping what it had. Returns whether none runs now."""
        with self._database.read() as connection:
            row = connection.execute(_RUNNING, {"key": conversation}).first()
        if row is None or time.time() - row.beat < seconds:
            return row is None
        with self._database.write() as connection:
            same = sa.and_(running.c.turn == row.turn, running.c.beat == row.beat)
            if not connection.execute(running.delete().where(same)).rowcount:
                return False
            stored = connection.execute(sa.select(turns.c.events).where(turns.c.id == row.turn))
            log = _LOG.validate_json(stored.scalar_one())
            for event in events.loose_ends(log):
                events.append(log, event)
            cards = {found.source.n: found.source for found in only(SourceFound, log)}
            done = Done(conversation=conversation, answer=events.answer(log), error=INTERRUPTED)
            events.append(log, done.model_copy(update={"sources": list(cards.values())}))
            connection.execute(_REWRITE, {"turn": row.turn, **_columns(log)})
        return True

    def load(
        self,
        conversation: str,
        *,
        after: int = 0,
        before: int | None = None,
        last: int | None = None,
        replaced: bool = False,
    ) -> list[StoredTurn]:
        """The standing turns, or else the replaced ones, between two ids, oldest first."""
        query = sa.select(turns.c.id, turns.c.events).where(
            turns.c.conversation == conversation, turns.c.id > after, turns.c.replaced == replaced
        )
        if before is not None:
            query = query.where(turns.c.id < before)
        with self._database.read() as connection:
            rows = connection.execute(query.order_by(turns.c.id.desc()).limit(last)).all()
        return [StoredTurn(row.id, _LOG.validate_json(row.events)) for row in reversed(rows)]

    def suggest(self, turn: StoredTurn, questions: list[str] | None) -> bool:
        """Add suggestions to a finished turn. None claims the job, and succeeds only once."""
        update = turns.update().where(turns.c.id == turn.id)
        if questions is None:
            update = update.where(~turns.c.events.contains('{"type":"suggestions"'))
        log = [*turn.log, Suggestions(questions=questions or [])]
        with self._database.write() as connection:
            return bool(connection.execute(update, _columns(log)).rowcount)

    def _save(self, connection: sa.Connection, snapshot: Snapshot) -> None:
        key = snapshot.conversation
        if snapshot.sources:
            rows = [
                {
                    "conversation": key,
                    "n": source.n,
                    "card": source.card().model_dump_json(),
                    "size": len(source.text),
                    "text": source.text,
                }
                for source in snapshot.sources
            ]
            connection.execute(self._database.upsert(sources, "card", "size", "text"), rows)
        if snapshot.memory is not None:
            update = conversations.update().where(conversations.c.id == key)
            connection.execute(update, {"memory": snapshot.memory})
        if snapshot.log:
            connection.execute(_REWRITE, {"turn": snapshot.turn, **_columns(snapshot.log)})
        if snapshot.is_final:
            connection.execute(running.delete().where(running.c.turn == snapshot.turn))


def _columns(log: list[Event]) -> dict[str, Any]:
    said = f"{only(Question, log)[0].text}\n{events.answer(log)}"
    return {"events": _LOG.dump_json(log).decode(), "words": said.casefold()}


def _check_running(connection: sa.Connection, visitor: str, each: int, in_all: int) -> None:
    visitors = list(connection.scalars(_ALIVE, {"since": time.time() - DEAD_SECONDS}))
    if visitors.count(visitor) >= each:
        raise Problem(f"You already have {each} answers on the way. Wait for one, or stop it.")
    if len(visitors) >= in_all:
        raise Problem("Too many people are asking just now. Try again in a moment.")
