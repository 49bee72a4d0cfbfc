"""Who is asking, and the parts of the page that many replies refresh."""

import asyncio
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Request, Response

from agent.caps import reset_time
from agent.errors import Problem
from agent.files import File
from agent.models.choose import public_label
from agent.turn import UNAVAILABLE
from ui.web.render import render
from ui.web.site import Site
from ui.web.viewer import Viewer

CONVERSATIONS_LISTED = 100

Reply = dict[str, Any]


async def _who(request: Request) -> Viewer:
    site: Site = request.app.state.site
    return Viewer(site, await site.admit(request))


async def _actor(request: Request) -> Viewer:
    who = await _who(request)
    await asyncio.to_thread(who.site.runtime.caps.count_action, who.visitor)
    return who


async def _owner(request: Request) -> Viewer:
    who = await _who(request)
    if not who.visitor.is_owner:
        raise Problem("Only the owner can do that.")
    return who


Who = Annotated[Viewer, Depends(_who)]
Actor = Annotated[Viewer, Depends(_actor)]  # for what costs the host work or space: it is counted
Owner = Annotated[Viewer, Depends(_owner)]


def conversation_list(who: Viewer, search: str = "", limit: int = CONVERSATIONS_LISTED) -> Reply:
    """Blocks."""
    found = who.site.chat.store.conversations.search(who.visitor.id, search, limit + 1)
    more = limit * 5 if len(found) > limit else None
    html = render("shell", "conversations", found=found[:limit], search=search, more=more)
    return {"conversations": html}


def standing(who: Viewer, request: Request) -> Reply:
    """Which model answers, whether it is ready, and what a visitor has left. Blocks."""
    own_model, visitor = who.site.own_model(request), who.visitor
    model = own_model or who.site.chat.model
    label, status, left = model.label, model.status, None
    if not (visitor.is_owner or own_model):
        label, status = public_label(model), UNAVAILABLE if model.failed else status
        left = who.site.runtime.caps.left(visitor, "turns")
    parts = {
        "model": render("shell", "model_label", label=label),
        "banner": render("shell", "banner", text=status),
        "allowance": render("shell", "allowance", left=left, resets=reset_time(visitor)),
    }
    return {"parts": parts, "waiting": bool(status)}


def download(file: File) -> Response:
    """Never as a type that a browser would run."""
    headers = {
        "content-disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}",
        "cache-control": "no-store",
    }
    return Response(file.data, 200, headers, file.picture_type or "application/octet-stream")
