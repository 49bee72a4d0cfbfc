"""The `chat` and `ask` commands."""

import asyncio
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from agent.chat import Chat
from agent.errors import Problem
from agent.events import ApprovalAsked, Done, ToolFinished
from agent.files import read_path
from agent.models.choose import choose_model
from agent.opening import Ask
from agent.runs import Run
from agent.runtime import Runtime
from agent.settings import Settings
from agent.threads import in_thread
from ui.terminal.output import claim_stdout, save_file, say, warn
from ui.terminal.owner import owner
from ui.terminal.screen import JsonScreen, PlainScreen, Screen


async def main(settings: Settings, options: Namespace) -> int:
    as_json = options.command == "ask" and options.json
    claim_stdout()
    runtime = Runtime(settings)
    chat = None
    try:
        await runtime.connect()
        for failure in runtime.toolbox.failures:
            warn(failure)
        chat = Chat(runtime, choose_model(settings))
        ask = Ask(
            "",
            conversation=options.conversation,
            assistant=options.assistant,
            deep=options.deep,
            can_approve=sys.stdin.isatty() and not as_json,
        )
        if options.command == "chat":
            # Piped lines can answer an approval, as they are read one at a time.
            await _converse(chat, replace(ask, can_approve=True))
            return 0
        files = [read_path(path, settings.upload_mb) for path in options.attach]
        attachments = [chat.attach(owner(), file) for file in files]
        done = await _turn(chat, replace(ask, text=options.text, attachments=attachments), as_json)
        await chat.settle()
    except Problem as problem:
        if as_json:
            JsonScreen().show(
                Done(conversation=options.conversation or "", answer="", error=str(problem))
            )
        raise
    finally:
        await (chat or runtime).close()
    if done.error:
        raise Problem(done.error)
    return 130 if done.stopped else 0


async def _converse(chat: Chat, ask: Ask) -> None:
    if ask.assistant:
        chat.prompts.assistant(ask.assistant)
    chat.warm()
    if sys.stdin.isatty():
        say(f"Dogeared, with {chat.model.label}. Ctrl+C stops an answer; exit leaves.")
    keyboard = chat.runtime.shared.get(_Keyboard)
    while (text := await keyboard.read("\n> ")) is not None and text.lower() not in (
        "exit",
        "quit",
    ):
        if not text:
            continue
        try:
            done = await _turn(chat, replace(ask, text=text), as_json=False)
            ask = replace(ask, conversation=done.conversation)
            if done.error:
                warn(done.error)
        except Problem as problem:
            warn(str(problem))


async def _turn(chat: Chat, ask: Ask, as_json: bool) -> Done:
    screen = _screen(as_json)
    visitor = owner()
    run = await chat.send(visitor, ask)
    with _stop_on_interrupt(run):
        async for event in run.events():
            screen.show(event)
            if isinstance(event, ApprovalAsked):
                screen.pause()
                warn(event.question)
                said = await chat.runtime.shared.get(_Keyboard).read("Allow? [y/N] ", run.ended)
                yes = (said or "").lower() in ("y", "yes")
                await chat.approve(visitor, run.conversation, event.id, yes)
            elif isinstance(event, ToolFinished) and not as_json:
                for view in event.views:
                    save_file(chat.runtime, view)
    assert run.done
    return run.done


def _screen(as_json: bool) -> Screen:
    if as_json:
        return JsonScreen()
    if not claim_stdout().isatty():
        return PlainScreen()
    from ui.terminal.rich_screen import RichScreen

    return RichScreen()


class _Keyboard:
    """Lines of input. A read that was given up on serves the next one, so no line is lost."""

    def __init__(self) -> None:
        self._reading: asyncio.Task[str] | None = None

    async def read(self, prompt: str, unless: asyncio.Event | None = None) -> str | None:
        """None at the end of the input, or once `unless` is set."""
        if sys.stdin.isatty():
            print(prompt, end="", file=sys.stderr, flush=True)
        self._reading = self._reading or asyncio.create_task(in_thread(sys.stdin.readline))
        waiting = asyncio.create_task((unless or asyncio.Event()).wait())
        await asyncio.wait([self._reading, waiting], return_when=asyncio.FIRST_COMPLETED)
        waiting.cancel()
        if not self._reading.done():
            return None
        line, self._reading = self._reading.result(), None
        return line.strip() if line else None


@contextmanager
def _stop_on_interrupt(run: Run) -> Iterator[None]:
    loop = asyncio.get_running_loop()
    before = signal.signal(signal.SIGINT, lambda *_: loop.call_soon_threadsafe(run.obey, "stop"))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
