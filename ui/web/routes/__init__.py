"""What the page's script calls. Each handler takes a `Who`, which checks who is asking.

Most reply with JSON whose `parts` maps element ids to their new HTML.
"""

import asyncio

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from agent.caps import CapReached
from agent.errors import Problem
from agent.logs import redact
from agent.store.conversations import NotFound
from agent.store.database import StorageProblem
from ui.web.render import STATIC
from ui.web.routes import conversations, files, settings, tools, turns
from ui.web.site import NotAdmitted, Site

_STATUS = {NotAdmitted: 401, NotFound: 404, turns.Stale: 409, CapReached: 429, StorageProblem: 503}


def build(site: Site) -> list[BaseRoute]:
    app = FastAPI(openapi_url=None)
    app.state.site = site
    for module in (turns, conversations, tools, files, settings):
        app.include_router(module.router)
    for kind in (Problem, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)

    async def health(request: Request) -> JSONResponse:
        try:
            await asyncio.to_thread(lambda: site.runtime.caps.paused)
        except Problem as problem:
            return JSONResponse({"ok": False, "error": str(problem)}, 503)
        return JSONResponse({"ok": True})

    static = StaticFiles(directory=STATIC)
    return [Route("/health", health), Mount("/app/static", static), Mount("/app", app)]


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    if isinstance(error, RequestValidationError):  # FastAPI's own reply would echo a key
        first = error.errors()[0]
        return JSONResponse({"error": f"{first['loc'][-1]}: {first['msg']}."}, 422)
    return JSONResponse({"error": redact(str(error))}, _STATUS.get(type(error), 400))
