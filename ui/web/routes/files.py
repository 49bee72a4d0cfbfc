"""Uploads, a visitor's stored files, and pictures relayed from elsewhere."""

import asyncio
import hmac
from pathlib import PureWindowsPath

from fastapi import APIRouter, Request, Response

from agent.errors import Problem
from agent.files import File
from ui.web.routes.common import Actor, Reply, Who, download

router = APIRouter()


@router.post("/upload")
async def upload(who: Actor, request: Request, name: str) -> Reply:
    file = File(file_name(name), await request.body())
    if not file.data:
        raise Problem(f"{file.name} is empty.")
    return {"id": await asyncio.to_thread(who.site.chat.attach, who.visitor, file)}


@router.get("/files/{key}")
def stored(who: Who, key: str) -> Response:
    return download(who.site.chat.store.files.get(who.visitor.id, key))


@router.get("/conversations/{conversation}/attachment")
def attachment(who: Who, conversation: str, name: str) -> Response:
    if file := who.site.chat.store.files.named(who.visitor.id, conversation, name):
        return download(file)
    raise Problem("That file is no longer here.")


@router.get("/picture")
async def picture(who: Who, url: str, signature: str) -> Response:
    if not hmac.compare_digest(signature.encode(), who.site.sign(url).encode()):
        raise Problem("No tool showed that picture.")
    async with who.site.picture_slots:
        file = File("picture", await who.site.fetch_picture(url, who.visitor))
    if not file.picture_type:
        raise Problem("That is not a picture.")
    response = download(file)
    response.headers["cache-control"] = "private, max-age=604800"
    return response


def file_name(given: str) -> str:
    """On one line, without folders."""
    return " ".join(PureWindowsPath(given).name.replace("\0", "").split())[-150:] or "file"
