"""Asking, following an answer as it comes, and stopping it."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Body, Path, Request
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from agent.errors import Problem
from agent.events import Question, TextDelta, only
from agent.opening import Ask
from agent.runs import Run
from agent.store.turns import StoredTurn
from ui.web import transcript
from ui.web.following import follow
from ui.web.render import render
from ui.web.routes.common import Reply, Who
from ui.web.viewer import Viewer

router = APIRouter()


class Stale(Problem):
    """The page does not show the conversation as it now is."""


class Message(BaseModel):
    text: str | None = None  # None asks the question of the `replacing` turn again
    conversation: str | None = None
    assistant: str | None = None
    attachments: list[str] = []
    deep: bool = False
    replacing: int | None = Field(None, gt=0, lt=2**31 - 1)
    later: list[int] = []  # the turns that the page shows after `replacing`


@router.post("/send")
async def send(who: Who, request: Request, message: Message) -> StreamingResponse:
    if message.replacing:
        message = await asyncio.to_thread(_as_before, who, message)
    ask = Ask(
        message.text or "",
        conversation=message.conversation,
        assistant=message.assistant,
        attachments=message.attachments,
        deep=message.deep,
        replacing=message.replacing,
        can_approve=True,
        own_model=who.site.own_model(request),
    )
    run = await who.site.chat.send(who.visitor, ask)
    return _stream(who, run.conversation, run)


@router.get("/conversations/{conversation}/follow")
async def follow_latest(who: Who, conversation: str) -> StreamingResponse:
    await asyncio.to_thread(who.site.chat.store.conversations.get, who.visitor.id, conversation)
    return _stream(who, conversation)


@router.post("/conversations/{conversation}/stop")
async def stop(who: Who, conversation: str) -> Reply:
    await who.site.chat.stop(who.visitor, conversation)
    return {}


@router.post("/conversations/{conversation}/approvals/{approval}")
async def approve(
    who: Who,
    conversation: str,
    approval: Annotated[str, Path(pattern=r"^\w{16}$")],
    yes: Annotated[bool, Body(embed=True)],
) -> Reply:
    await who.site.chat.approve(who.visitor, conversation, approval, yes)
    return {}


@router.post("/conversations/{conversation}/suggestions")
async def suggest(who: Who, request: Request, conversation: str) -> Reply:
    chat, own_model = who.site.chat, who.site.own_model(request)
    await chat.suggest(who.visitor, conversation, own_model)
    turns = await asyncio.to_thread(chat.turns, who.visitor, conversation, last=1)
    return {"parts": {f"footer-{t.id}": transcript.parts(who, t)["footer"] for t in turns}}


def _as_before(who: Viewer, message: Message) -> Message:
    """An edited or retried question keeps its files and its depth."""
    shown = [message.replacing, *message.later]
    turns = who.site.chat.turns(who.visitor, message.conversation or "", last=len(shown))
    if [turn.id for turn in turns] != shown:
        raise Stale("This conversation has changed elsewhere, so nothing was replaced.")
    asked = only(Question, turns[0].log)[0]
    text = asked.text if message.text is None else message.text
    files = [attachment.id for attachment in asked.attachments]
    return message.model_copy(update={"text": text, "attachments": files, "deep": asked.deep})


def _stream(who: Viewer, conversation: str, sent: Run | None = None) -> StreamingResponse:
    async def lines() -> AsyncIterator[str]:
        try:
            async for frame in _frames(who, conversation, sent):
                yield f"data: {json.dumps(frame)}\n\n"
        except Problem:  # the page asks again, and is then told why
            return

    # Proxies pass this type on without buffering it.
    headers = {"cache-control": "no-store", "x-accel-buffering": "no"}
    return StreamingResponse(lines(), headers=headers, media_type="text/event-stream")


async def _frames(who: Viewer, conversation: str, sent: Run | None) -> AsyncIterator[Reply]:
    """The whole turn first, then only the parts that have changed."""
    shown: dict[str, str] = {}
    last: StoredTurn | None = None
    async for turn in follow(who.site, who.visitor, conversation):
        frame: Reply = {"conversation": conversation, "turn": turn.id}
        if last and _only_text_grew(last, turn):
            parts = {"answer": transcript.answer(turn)}
        else:
            parts = transcript.parts(who, turn)
        if last is None or last.id != turn.id:
            frame["html"] = render("turn", "turn", id=turn.id, done=turn.done, parts=parts)
            if sent and sent.id == turn.id:
                frame["follows"] = sent.follows  # so that the page can tell if it has missed any
        else:
            changed = {name: html for name, html in parts.items() if html != shown[name]}
            frame["parts"] = {f"{name}-{turn.id}": html for name, html in changed.items()}
        if done := turn.done:
            frame |= {"done": True, "researched": bool(done.sources)}
        shown |= parts
        last = turn
        yield frame


def _only_text_grew(before: StoredTurn, now: StoredTurn) -> bool:
    ends = (before.log[-1], now.log[-1])
    return len(before.log) == len(now.log) and all(isinstance(end, TextDelta) for end in ends)
