"""The Gradio API. It has the page's identity rules and caps; see docs/api.md."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from hashlib import sha256
from typing import Any

import gradio as gr
from gradio.block_function import BlockFunction
from gradio.events import api

from agent import events
from agent.errors import Problem
from agent.events import Done
from agent.ids import new_id
from agent.logs import redact
from agent.opening import Ask
from agent.store.conversations import NotFound
from agent.visitor import Visitor
from ui import labels
from ui.web.following import follow
from ui.web.site import Site


def add(demo: gr.Blocks, site: Site) -> None:
    async def ask(
        request: gr.Request, question: str, assistant: str = "", conversation: str = ""
    ) -> AsyncIterator[str]:
        """Streams the answer's text, and ends it with its sources."""
        async with aclosing(_answer(site, request, question, assistant, conversation)) as states:
            async for state in states:
                if state.error:
                    raise gr.Error(state.error, print_exception=False)
                yield "\n".join([state.answer, "", *labels.footnotes(state)]).rstrip()

    async def ask_json(
        request: gr.Request, question: str, assistant: str = "", conversation: str = ""
    ) -> AsyncIterator[dict[str, Any]]:
        """Streams objects. The last holds the sources, the checked citations and any error."""
        async with aclosing(_answer(site, request, question, assistant, conversation)) as states:
            async for state in states:
                yield state.model_dump(mode="json")

    def allow_fewer(block_fn: BlockFunction, inputs: list[Any]) -> None:
        inputs += [None] * (len(block_fn.inputs) - len(inputs))

    # Over plain HTTP, Gradio would insist on the optional arguments too.
    demo.validate_inputs = allow_fewer  # type: ignore[method-assign]
    api(ask, api_name="ask")
    api(ask_json, api_name="ask_json")


async def _answer(
    site: Site, request: gr.Request, question: object, assistant: object, conversation: object
) -> AsyncGenerator[Done]:
    """The answer so far, again and again, and last the turn's real end."""
    try:
        if not all(isinstance(value, str | None) for value in (question, assistant, conversation)):
            raise Problem("The question, the assistant and the conversation must be text.")
        http = request.request
        assert http is not None
        # A client with no token of its own is a visitor for as long as its Gradio session.
        visitor = await site.admit(http, f"Gradio's session {request.session_hash or new_id()}")
        existing, new = await asyncio.to_thread(_find, site, visitor, str(conversation or ""))
        ask = Ask(
            str(question or ""),
            conversation=existing,
            new_id=new,
            assistant=str(assistant or "") or None,
            own_model=site.own_model(http),
        )
        run = await site.chat.send(visitor, ask)
    except Problem as problem:
        raise gr.Error(redact(str(problem)), print_exception=False) from None
    said = ""
    try:
        async for turn in follow(site, visitor, run.conversation):
            if turn.done:
                yield turn.done
            elif said != (said := events.answer(turn.log)):
                yield Done(conversation=run.conversation, answer=said)
    finally:
        run.obey("stop")  # a caller that has gone cannot come back for the rest


def _find(site: Site, visitor: Visitor, name: str) -> tuple[str | None, str | None]:
    """The id to continue, or the id to start, for a conversation's id or a caller's own name."""
    if not name:
        return None, None
    named = sha256(f"{visitor.id} {name}".encode(errors="replace")).hexdigest()[:24]
    for key in (name, named):
        try:
            return site.chat.store.conversations.get(visitor.id, key).id, None
        except NotFound:
            continue
    return None, named
