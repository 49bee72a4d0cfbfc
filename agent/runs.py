"""Turns that are running in this process. A turn is a task here; pages only follow it."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Iterable
from functools import partial

from agent import answering, events
from agent.data import well_formed
from agent.errors import Problem
from agent.events import Done, Event
from agent.logs import redact
from agent.opening import Opened
from agent.store import Store
from agent.store.database import StorageProblem
from agent.store.turns import Snapshot

logger = logging.getLogger(__name__)

BEAT_SECONDS = 0.5


class Run:
    def __init__(self, opened: Opened) -> None:
        self.conversation = opened.conversation
        self.id = opened.id
        self.follows = opened.follows
        self.turn = turn = opened.turn
        self.version = self.saved_version = 0
        self.done: Done | None = None
        self.ended = asyncio.Event()
        self._changed = asyncio.Event()
        self.work = asyncio.create_task(answering.answer(turn))
        turn.listeners.append(self._note_change)

    async def events(self) -> AsyncIterator[Event]:
        """Everything so far, then each event as it happens. Done is the last."""
        queue: asyncio.Queue[Event] = asyncio.Queue()
        for event in self.turn.log:
            queue.put_nowait(event)
        self.turn.listeners.append(queue.put_nowait)
        try:
            while not isinstance(event := await queue.get(), Done):
                yield event
            yield event
        finally:
            self.turn.listeners.remove(queue.put_nowait)

    async def changed_since(self, version: int) -> None:
        if self.version == version:
            self._changed.clear()
            await self._changed.wait()

    def obey(self, signal: str) -> None:
        """ "stop", or "yes" or "no" followed by a space and an approval's id."""
        word, _, approval = signal.partition(" ")
        if word == "stop" and not self.work.cancelling():
            self.work.cancel()
        elif (waiting := self.turn.approvals.get(approval)) and not waiting.done():
            waiting.set_result(word == "yes")

    def _note_change(self, event: Event) -> None:
        self.version += 1
        self._changed.set()


class Runs:
    """Sees each turn to its end, and meanwhile saves it and listens for other processes."""

    def __init__(self, store: Store) -> None:
        self.by_conversation: dict[str, Run] = {}
        self._store = store
        self._saving = asyncio.Lock()
        self._tasks: set[asyncio.Task[None]] = set()
        self._beating: asyncio.Task[None] | None = None

    def start(self, opened: Opened) -> Run:
        run = self.by_conversation[opened.conversation] = Run(opened)
        run.turn.save = partial(self.save, [run])
        task = asyncio.create_task(self._see_through(run))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        if self._beating is None or self._beating.done():
            self._beating = asyncio.create_task(self._beat())
        return run

    async def save(self, runs: Iterable[Run], ending: Done | None = None) -> None:
        async with self._saving:
            versions = {run: run.version for run in runs}
            snapshots = [_snapshot(run, ending) for run in versions]
            signals = await asyncio.to_thread(self._store.turns.save, snapshots)
            for (run, version), snapshot in zip(versions.items(), snapshots, strict=True):
                run.saved_version = version
                for source in snapshot.sources:
                    if run.turn.sources.unsaved.get(source.n) is source:
                        del run.turn.sources.unsaved[source.n]
                # With no signal, it was deleted, or another process took it for dead.
                for signal in signals.get(run.id, "stop").split(","):
                    run.obey(signal)
                if snapshot.is_final and self.by_conversation.get(run.conversation) is run:
                    del self.by_conversation[run.conversation]

    async def close(self) -> None:
        for run in self.by_conversation.values():
            run.obey("stop")
        await asyncio.gather(*self._tasks)
        if self._beating:
            self._beating.cancel()

    async def _see_through(self, run: Run) -> None:
        turn, started = run.turn, time.monotonic()
        await asyncio.wait([run.work])
        stopped = run.work.cancelled()
        error = None if stopped else _sentence(run.work.exception())
        for event in events.loose_ends(turn.log):
            turn.emit(event)
        seconds = time.monotonic() - started
        done = Done(conversation=run.conversation, answer=events.answer(turn.log), stopped=stopped)
        try:
            await turn.scoped.close()
            done = await asyncio.to_thread(answering.conclude, turn, seconds, error, stopped)
        except Exception as failure:
            done.error = _sentence(failure)
        try:
            await self.save([run], done)  # before anyone is told that it is done
        except Exception as failure:  # it stays here, and each beat tries again
            done.error = _sentence(failure)
        run.done = done
        turn.emit(done)
        run.ended.set()
        facts = {"seconds": done.seconds, "tokens": done.usage.total, "failed": bool(done.error)}
        logger.info("turn ended", extra={"conversation": run.conversation, **facts})

    async def _beat(self) -> None:
        while self.by_conversation:
            await asyncio.sleep(BEAT_SECONDS)
            runs = list(self.by_conversation.values())
            try:
                await self.save(runs)
            except StorageProblem:
                continue  # the turn's end reports it, if it lasts
            except Exception:
                for run in runs:
                    await self._save_or_drop(run)

    async def _save_or_drop(self, run: Run) -> None:
        """One turn that cannot be written must not hold up the rest. Its last save stands."""
        try:
            await self.save([run])
        except Exception as error:
            if not isinstance(error, StorageProblem):
                logger.error("a turn could not be saved", exc_info=True)
                run.obey("stop")
                self.by_conversation.pop(run.conversation, None)


def _snapshot(run: Run, ending: Done | None) -> Snapshot:
    turn = run.turn
    if not ending and run.version == run.saved_version:
        return Snapshot(run.conversation, run.id, None, [], None)
    log = list(turn.log)
    if ending:
        events.append(log, ending)
    memory = well_formed(turn.memory) if turn.memory and isinstance(log[-1], Done) else None
    return Snapshot(run.conversation, run.id, log, list(turn.sources.unsaved.values()), memory)


def _sentence(error: BaseException | None) -> str | None:
    if error is None:
        return None
    if isinstance(error, Problem):
        return redact(str(error))
    logger.error("a turn failed", exc_info=error)
    return f"Something went wrong in Dogeared ({type(error).__name__}). The server's log has more."
