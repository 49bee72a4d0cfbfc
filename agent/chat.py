"""What interfaces call to hold conversations. Every method checks whose conversation it is."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import suppress
from dataclasses import replace

from agent import asides, opening
from agent.errors import Problem
from agent.events import Question, Usage, only
from agent.files import File
from agent.models import Model
from agent.opening import Ask, Opened
from agent.runs import BEAT_SECONDS, Run, Runs
from agent.runtime import Runtime
from agent.store.conversations import NotFound
from agent.store.turns import Busy, StoredTurn
from agent.styles import json as json_style
from agent.turn import Turn
from agent.visitor import Visitor

logger = logging.getLogger(__name__)

# A live process answers a stop within a beat or two. One that does not has died.
STOP_SECONDS = 4 * BEAT_SECONDS


class Chat:
    def __init__(self, runtime: Runtime, model: Model) -> None:
        self.prompts = runtime.prompts  # so that a broken file is named at start
        self.runtime = runtime
        self.model = model
        self.store = runtime.store
        self._runs = Runs(self.store)
        self._background: set[asyncio.Task[None]] = set()
        self._summarising: set[str] = set()

    async def send(self, visitor: Visitor, ask: Ask) -> Run:
        """Start a turn, stopping any that is running. On return, the question has been saved."""
        opening.check(self.runtime, visitor, ask)
        if ask.conversation:
            await self.stop(visitor, ask.conversation)
        # Once the question is saved, its turn must start even if the caller has gone.
        return await asyncio.shield(self._start(visitor, ask))

    async def stop(self, visitor: Visitor, conversation: str) -> None:
        """Returns once the turn has ended, in whichever process it was running."""
        if run := self._run(visitor, conversation):
            run.obey("stop")
            await run.ended.wait()
            if conversation in self._runs.by_conversation:
                await self._runs.save([run])
        else:
            await self._stop_elsewhere(visitor, conversation)

    async def approve(self, visitor: Visitor, conversation: str, approval: str, yes: bool) -> None:
        signal = f"{'yes' if yes else 'no'} {approval}"
        if run := self._run(visitor, conversation):
            run.obey(signal)
        else:
            await asyncio.to_thread(self.store.conversations.get, visitor.id, conversation)
            await asyncio.to_thread(self.store.turns.signal, conversation, signal)

    async def follow(self, visitor: Visitor, conversation: str) -> AsyncIterator[StoredTurn]:
        """The latest turn as it stands, and again whenever it has changed, until it is done."""
        if run := self._run(visitor, conversation):
            version = -1
            while True:
                await run.changed_since(version)
                version, latest = run.version, StoredTurn(run.id, list(run.turn.log))
                yield latest
                if latest.done:
                    return
        while turns := await asyncio.to_thread(self.turns, visitor, conversation, last=1):
            yield turns[0]
            if turns[0].done:
                return
            await asyncio.sleep(BEAT_SECONDS)

    async def wait(self, conversation: str, seconds: float) -> None:
        """Sleep, but no longer than the conversation's turn runs here."""
        if run := self._runs.by_conversation.get(conversation):
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await run.ended.wait()

    def turns(
        self,
        visitor: Visitor,
        conversation: str,
        before: int | None = None,
        last: int | None = None,
    ) -> list[StoredTurn]:
        """Blocks."""
        self.store.conversations.get(visitor.id, conversation)
        if conversation not in self._runs.by_conversation:
            self.store.turns.close_if_silent(conversation)
        return self.store.turns.load(conversation, before=before, last=last)

    def attach(self, visitor: Visitor, file: File) -> str:
        """Keep a file for a coming message, and return its id. Blocks."""
        return self.runtime.caps.keep_file(visitor, None, file)

    async def delete(self, visitor: Visitor, conversation: str) -> None:
        if self._run(visitor, conversation):
            await self.stop(visitor, conversation)
        await asyncio.to_thread(self.store.conversations.delete, visitor.id, conversation)

    async def forget(self, visitor: Visitor) -> None:
        """Delete everything of the visitor's."""
        for run in list(self._runs.by_conversation.values()):
            if run.turn.visitor.id == visitor.id:
                await self.stop(visitor, run.conversation)
        await asyncio.to_thread(self.store.visitors.forget, visitor.id)

    async def suggest(self, visitor: Visitor, conversation: str, own_model: Model | None) -> None:
        """Add follow-up questions to the latest turn, once, if it was a researched answer."""
        [latest] = await asyncio.to_thread(self.turns, visitor, conversation, last=1)
        done = latest.done
        if not (done and done.sources and done.answered):
            return
        # Claimed first, so that asking again and again cannot spend the host's tokens.
        if not await asyncio.to_thread(self.store.turns.suggest, latest, None):
            return
        turn = Turn(self.runtime, visitor, {}, only(Question, latest.log)[0])
        turn.model, turn.pays_own_way = own_model or self.model, own_model is not None
        try:
            questions = await asides.suggest(turn, done)
            await asyncio.to_thread(self.store.turns.suggest, latest, questions)
        except Problem:
            logger.info("no suggestions this time", exc_info=True)
        finally:
            if own_model:
                await own_model.close()

    def warm(self) -> None:
        """Get the model ready in the background, for an interface that waits for its user."""
        self.model.start()
        self._in_background(json_style.warm(self.runtime, self.model))

    async def switch(self, model: Model) -> None:
        """Answer with another model from now on. Turns under way end first."""
        old, self.model = self.model, model
        self.warm()
        await asyncio.gather(*(run.ended.wait() for run in self._runs.by_conversation.values()))
        await old.close()

    async def settle(self) -> None:
        """Wait for work in the background, such as a summary."""
        await asyncio.gather(*self._background)

    async def close(self) -> None:
        await self._runs.close()
        for task in self._background:
            task.cancel()
        await self.model.close()
        await self.runtime.close()

    def _run(self, visitor: Visitor, conversation: str) -> Run | None:
        run = self._runs.by_conversation.get(conversation)
        if run and run.turn.visitor.id != visitor.id:
            raise NotFound
        return run

    async def _start(self, visitor: Visitor, ask: Ask) -> Run:
        opened = await asyncio.to_thread(opening.open_turn, self.runtime, self.model, visitor, ask)
        run = self._runs.start(opened)
        self._in_background(self._after(run, opened))
        return run

    def _in_background(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)

    async def _after(self, run: Run, opened: Opened) -> None:
        await run.ended.wait()
        if run.done and run.done.answered and run.conversation not in self._summarising:
            self._summarising.add(run.conversation)
            turn = replace(run.turn, log=[], listeners=[], usage=Usage())
            turns = [*opened.earlier, StoredTurn(run.id, run.turn.log)]
            try:
                if summary := await asides.summarise(turn, turns):
                    conversations = self.store.conversations
                    await asyncio.to_thread(conversations.set_summary, run.conversation, *summary)
            except Problem:
                logger.info("no summary this time", exc_info=True)
            finally:
                self._summarising.discard(run.conversation)
        if run.turn.model and run.turn.pays_own_way:
            await run.turn.model.close()

    async def _stop_elsewhere(self, visitor: Visitor, conversation: str) -> None:
        def has_ended() -> bool:
            self.store.conversations.get(visitor.id, conversation)
            if not (ended := self.store.turns.close_if_silent(conversation, STOP_SECONDS)):
                self.store.turns.signal(conversation, "stop")
            return ended

        give_up = time.monotonic() + 2 * STOP_SECONDS
        while not await asyncio.to_thread(has_ended):
            if time.monotonic() > give_up:
                raise Busy
            await asyncio.sleep(0.05)
