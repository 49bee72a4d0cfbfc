"""Running tools with no model: the tools view, panels, their forms, and undoing."""

import asyncio
import json
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request
from markupsafe import Markup
from pydantic_core import from_json
from starlette.datastructures import UploadFile

from agent import views
from agent.direct import Bench
from agent.errors import Problem
from agent.files import File
from agent.tool import Tool
from ui.web import forms
from ui.web.render import render
from ui.web.routes.common import Actor, Reply, Who
from ui.web.routes.files import file_name
from ui.web.viewer import Viewer

router = APIRouter()


@router.get("/tools")
async def list_tools(who: Who) -> Reply:
    tools = [
        (tool, views.Form(label="Run", tool=name, fields=[*tool.parameters.get("properties", {})]))
        for name, tool in sorted(who.tools.items())
    ]
    failures = who.site.runtime.toolbox.failures if who.visitor.is_owner else []
    return {"dialog": render("dialogs", "tools", listed=tools, failures=failures, viewer=who)}


@router.get("/panels/{name}")
async def open_panel(who: Actor, name: str) -> Reply:
    return await _panel(who, name, {}, Markup())


@router.post("/tool")
async def run_tool(who: Actor, request: Request) -> Reply:
    """The form holds `tool`, its fixed `arguments`, `field.NAME`s, and any `panel` around it."""
    typed, files = {}, []
    async with request.form(max_files=5) as form:
        for key, value in form.multi_items():
            if isinstance(value, UploadFile):
                files.append(File(file_name(value.filename or ""), await value.read()))
                value = files[-1].name if value.filename else ""
            typed[key] = value
    tool, panel = _tool(who, typed.get("tool", "")), typed.get("panel")
    fields = {key[6:]: value for key, value in typed.items() if key.startswith("field.")}
    arguments = forms.arguments(tool, _object(typed.get("arguments")), fields)
    if tool.panel and tool.name == panel:
        return await _panel(who, tool.name, arguments, Markup())
    await _check_pause(who, tool)
    caps = who.site.runtime.caps
    if tool.changes:
        await asyncio.to_thread(caps.check_storage, who.visitor, sum(len(f.data) for f in files))
    if tool.outside or tool.runs_code:  # these can cost the host as much as a question does
        await asyncio.to_thread(caps.spend, who.visitor, "turns")
    bench = Bench(who.site.runtime, who.visitor, files)
    await bench.call(tool.name, json.dumps(arguments))
    step = bench.last_step
    outcome = render("views", "outcome", step=step, shown=who.views(step.views))
    if panel and step.ok:
        return await _panel(who, panel, _object(typed.get("panel_arguments")), outcome)
    return {"outcome": outcome}


@router.post("/undo")
async def undo(
    who: Who,
    change: Annotated[str, Form()],
    panel: Annotated[str, Form()] = "",
    panel_arguments: Annotated[str, Form()] = "",
) -> Reply:
    said = await asyncio.to_thread(who.site.chat.store.changes.undo, who.visitor.id, change)
    if panel:
        return await _panel(who, panel, _object(panel_arguments), Markup()) | {"toast": said}
    return {"parts": {f"undo-{change}": "Undone"}, "toast": said}


async def _panel(who: Viewer, name: str, arguments: dict[str, Any], outcome: Markup) -> Reply:
    tool = _tool(who, name)
    if not tool.panel:
        raise Problem(f"{name} has no panel.")
    await _check_pause(who, tool)
    result = await Bench(who.site.runtime, who.visitor).call(name, json.dumps(arguments))
    if not result.ok:
        raise Problem(result.text)
    shown = who.views(result.views or [views.Text(text=result.text)])
    html = render("dialogs", "panel", tool=tool, arguments=arguments, outcome=outcome, shown=shown)
    return {"dialog": html}


async def _check_pause(who: Viewer, tool: Tool) -> None:
    if tool.may_reach_outside:
        await asyncio.to_thread(who.site.runtime.caps.check_pause, who.visitor)


def _tool(who: Viewer, name: str) -> Tool:
    if name not in who.tools:
        raise Problem(f"There is no tool called {name}.")
    return who.tools[name]


def _object(text: str | None) -> dict[str, Any]:
    try:
        return dict(from_json(text or "{}"))
    except (ValueError, TypeError):
        raise Problem("The form's arguments must be a JSON object.") from None
