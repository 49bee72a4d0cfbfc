"""The page's first state, and finding, opening, renaming, exporting and deleting conversations."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response
from markupsafe import Markup

from agent.errors import Problem
from ui import export
from ui.web import transcript
from ui.web.render import render
from ui.web.routes.common import (
    CONVERSATIONS_LISTED,
    Reply,
    Who,
    conversation_list,
    download,
    standing,
)

router = APIRouter()

TURNS_AT_ONCE = 20  # earlier ones load as the reader scrolls up


@router.get("/start")
def start(who: Who, request: Request) -> Reply:
    site, visitor = who.site, who.visitor
    assistants = site.chat.prompts.assistants
    if not visitor.is_owner:
        site.chat.store.visitors.touch(visitor.id)
    navigation = render(
        "shell",
        "navigation",
        panels=[tool for tool in who.tools.values() if tool.panel],
        usage=site.public and visitor.is_owner,
    )
    forgetful = bool(site.settings.space_id and not site.settings.database_url)
    parts = {
        "navigation": navigation,
        "assistant": render("shell", "assistant_options", names=assistants),
        "welcome": render("shell", "welcome", assistants=assistants, forgetful=forgetful),
    }
    reply = standing(who, request)
    reply["parts"] |= parts | conversation_list(who)
    return reply | {"uploadMb": site.runtime.caps.upload_mb(visitor)}


@router.get("/standing")
def get_standing(who: Who, request: Request) -> Reply:
    return standing(who, request)


@router.get("/conversations")
def search(
    who: Who, search: str = "", limit: Annotated[int, Query(gt=0, le=10**5)] = CONVERSATIONS_LISTED
) -> Reply:
    return {"parts": conversation_list(who, search, limit)}


@router.get("/conversations/{conversation}")
def read(
    who: Who, conversation: str, before: Annotated[int | None, Query(gt=0, lt=2**31)] = None
) -> Reply:
    chat = who.site.chat
    about = chat.store.conversations.get(who.visitor.id, conversation)
    turns = chat.turns(who.visitor, conversation, before, last=TURNS_AT_ONCE + 1)
    shown = turns[-TURNS_AT_ONCE:]
    undoable = chat.store.changes.standing(who.visitor.id, transcript.changes(shown))
    earlier = render("turn", "earlier", before=shown[0].id) if shown != turns else ""
    return {
        "html": Markup().join([earlier, *(transcript.whole(who, t, undoable) for t in shown)]),
        "title": about.title,
        "assistant": about.assistant,
        "running": bool(shown) and shown[-1].done is None,
    }


@router.get("/conversations/{conversation}/options")
def options(who: Who, conversation: str) -> Reply:
    about = who.site.chat.store.conversations.get(who.visitor.id, conversation)
    return {"dialog": render("dialogs", "conversation", about=about)}


@router.post("/conversations/{conversation}/rename")
def rename(who: Who, conversation: str, title: Annotated[str, Form(max_length=200)] = "") -> Reply:
    if not (title := " ".join(title.split())):
        raise Problem("The title is empty.")
    who.site.chat.store.conversations.rename(who.visitor.id, conversation, title)
    return {"renamed": True, "close": True}


@router.post("/conversations/{conversation}/delete")
async def delete(who: Who, conversation: str) -> Reply:
    await who.site.chat.delete(who.visitor, conversation)
    return {"deleted": conversation, "close": True, "toast": "Conversation deleted."}


@router.get("/conversations/{conversation}/export.{kind}")
def export_one(who: Who, conversation: str, kind: Literal["md", "json"]) -> Response:
    write = export.as_markdown if kind == "md" else export.as_json
    return download(write(who.site.chat, who.visitor, conversation))
