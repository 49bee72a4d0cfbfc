"""A visitor's settings and data, and the owner's model and usage."""

import asyncio
import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response
from pydantic import SecretStr, ValidationError

from agent.caps import Resource, reset_time
from agent.errors import Problem, explain
from agent.models import Message
from agent.models import Request as ModelRequest
from agent.models.choose import (
    VISITOR_PROVIDERS,
    Choice,
    build,
    choose_model,
    save_choice,
    saved_choice,
)
from agent.settings import Provider
from agent.views import Chart
from agent.visitor import Preferences
from ui import export
from ui.web.render import render
from ui.web.routes.common import Actor, Owner, Reply, Who, download, standing
from ui.web.site import signed_in_token

router = APIRouter()

Text = Annotated[str, Form()]
USAGE_DAYS = 14


@router.get("/settings")
def show(who: Who, request: Request) -> Reply:
    site, visitor = who.site, who.visitor
    capped: list[Resource] = [] if visitor.is_owner else ["turns", "research", "pictures"]
    html = render(
        "settings",
        "settings",
        site=site,
        visitor=visitor,
        preferences=site.chat.store.visitors.preferences(visitor.id),
        tools=sorted(name for name, tool in who.tools.items() if tool.for_model),
        choice=None if site.public else saved_choice(site.settings),
        providers=VISITOR_PROVIDERS,
        left={name: site.runtime.caps.left(visitor, name) for name in capped},
        resets=reset_time(visitor),
        can_sign_in="session" in request.scope,
        signed_in=bool(signed_in_token(request)),
    )
    return {"dialog": html}


@router.post("/settings")
def save(
    who: Actor,
    instructions: Text = "",
    preferred_sites: Text = "",
    blocked_sites: Text = "",
    tools_on: Annotated[list[str] | None, Form()] = None,
) -> Reply:
    offered = [name for name, tool in who.tools.items() if tool.for_model]
    try:
        preferences = Preferences(
            instructions=instructions.strip(),
            tools_off=[name for name in offered if name not in (tools_on or [])],
            preferred_sites=re.findall(r"[^\s,;]{1,250}", preferred_sites),
            blocked_sites=re.findall(r"[^\s,;]{1,250}", blocked_sites),
        )
    except ValidationError as error:
        raise Problem(f"{explain(error)}.") from None
    who.site.chat.store.visitors.set_preferences(who.visitor.id, preferences)
    return {"toast": "Settings saved.", "close": True}


@router.post("/model")
async def change_model(
    who: Owner,
    request: Request,
    action: Text,
    provider: Annotated[Provider, Form()],
    model: Text = "",
    base_url: Text = "",
    key: Text = "",
) -> Reply:
    site = who.site
    if site.public:
        raise Problem("On a public site, the model is chosen in the server's settings.")
    choice = Choice(provider=provider, model=model.strip(), base_url=base_url.strip())
    saved = saved_choice(site.settings)
    if key.strip():
        choice.key = SecretStr(key.strip())
    elif saved and (saved.provider, saved.base_url) == (choice.provider, choice.base_url):
        choice.key = saved.key  # never to another server than it was given for
    if action == "test":
        return {"outcome": render("views", "message", text=await _test(who, choice))}
    save_choice(site.settings, choice if action == "save" else None)
    await site.chat.switch(choose_model(site.settings))
    reply = await asyncio.to_thread(standing, who, request)
    return reply | {"toast": f"Now answering with {site.chat.model.label}.", "close": True}


async def _test(who: Owner, choice: Choice) -> str:
    if choice.provider == "embedded":
        return "The embedded model needs no connection. Save, and it downloads if it must."
    model = build(who.site.settings, choice)
    try:
        await model.ask(ModelRequest([Message("user", "Hello")], max_tokens=200), lambda _: None)
    finally:
        await model.close()
    return f"{model.label} answered."


@router.get("/data")
def download_all(who: Actor) -> Response:
    return download(export.everything(who.site.chat, who.visitor))


@router.post("/data/delete")
async def delete_all(who: Who) -> Reply:
    await who.site.chat.forget(who.visitor)
    return {"deleted": "all", "close": True, "toast": "All your data has been deleted."}


@router.get("/owner")
async def confirm_owner(who: Owner) -> Reply:
    return {}


@router.get("/usage")
def usage(who: Owner) -> Reply:
    caps = who.site.runtime.caps
    days = caps.recent_use(USAGE_DAYS)
    charts = [
        Chart(title=title, bars={day[5:]: use[name] for day, use in days.items()})
        for name, title in (("turns", "Questions per day"), ("tokens", "Tokens per day"))
    ]
    html = render(
        "settings",
        "usage",
        today=days[max(days)],
        limits=who.site.settings,
        paused=caps.paused,
        charts=who.views(charts),
    )
    return {"dialog": html}


@router.post("/pause")
def pause(who: Owner, paused: Annotated[bool, Form()]) -> Reply:
    who.site.runtime.caps.pause(paused)
    return usage(who)
