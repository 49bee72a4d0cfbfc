"""Conversations, and all of a visitor's data, as files. These block."""

import io
import json
import re
import zipfile
from typing import Any

from markdown_it import MarkdownIt

from agent import events
from agent.chat import Chat
from agent.events import Question, only
from agent.files import File
from agent.store.turns import StoredTurn
from agent.visitor import Visitor
from ui import labels


def as_json(chat: Chat, visitor: Visitor, conversation: str) -> File:
    data = _data(chat, visitor, conversation)
    return File(_name(data["title"], "json"), _json(data))


def as_markdown(chat: Chat, visitor: Visitor, conversation: str) -> File:
    title = chat.store.conversations.get(visitor.id, conversation).title
    blocks = [f"# {title}"]
    for turn in chat.turns(visitor, conversation):
        question = only(Question, turn.log)[0]
        attached = [f"Attached: {attachment.name}" for attachment in question.attachments]
        blocks += ["## You", question.text, *attached, "## Dogeared", events.answer(turn.log)]
        if done := turn.done:
            blocks += [done.error or "", "\n".join(f"- {line}" for line in labels.footnotes(done))]
    text = "\n\n".join(filter(None, blocks)) + "\n"
    return File(_name(title, "md"), _inert(text).encode())


def everything(chat: Chat, visitor: Visitor) -> File:
    store, packed = chat.store, io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(
            "settings.json", _json(store.visitors.preferences(visitor.id).model_dump())
        )
        archive.writestr("records.json", _json(store.visitors.all_records(visitor.id)))
        for conversation in store.conversations.search(visitor.id):
            data = _data(chat, visitor, conversation.id)
            replaced = store.turns.load(conversation.id, replaced=True)
            data["replaced_turns"] = [_turn_data(turn) for turn in replaced]
            archive.writestr(f"conversations/{conversation.id}.json", _json(data))
        for key in store.files.ids(visitor.id):
            file = store.files.get(visitor.id, key)
            archive.writestr(
                f"files/{key}-{re.sub(r'[^-. 0-9A-Za-z¡-￿]', '_', file.name)}", file.data
            )
    return File("dogeared-data.zip", packed.getvalue())


def _data(chat: Chat, visitor: Visitor, conversation: str) -> dict[str, Any]:
    title = chat.store.conversations.get(visitor.id, conversation).title
    turns = [_turn_data(turn) for turn in chat.turns(visitor, conversation)]
    return {"id": conversation, "title": title, "turns": turns}


def _turn_data(turn: StoredTurn) -> dict[str, Any]:
    question = only(Question, turn.log)[0]
    kept = {"error", "sources", "citations", "model"}
    return {
        "question": question.text,
        "assistant": question.assistant,
        "attachments": [attachment.name for attachment in question.attachments],
        "answer": events.answer(turn.log),
        **(turn.done.model_dump(include=kept) if turn.done else {}),
    }


def _inert(markdown: str) -> str:
    """A viewer would fetch a picture that a page had talked the model into writing."""
    lines = re.split(r"\r\n|\r|\n", markdown)
    blocks = MarkdownIt("commonmark", {"html": False}).parse(markdown)
    code = {n for block in blocks if block.type == "fence" and block.map for n in range(*block.map)}
    for n, line in enumerate(lines):
        if n not in code:  # a tag with no attributes, such as List<String>, loads nothing
            line = re.sub(r"(?i)<(?=[a-z][\w-]*(?:[\s/]|$)|style|script)", "&lt;", line)
            lines[n] = line.replace("![", "!\\[")
    return "\n".join(lines)


def _json(data: object) -> bytes:
    return json.dumps(data, ensure_ascii=False, indent=1).encode()


def _name(title: str, extension: str) -> str:
    stem = "-".join(re.findall(r"\w+", title.lower()))[:60]
    return f"{stem or 'conversation'}.{extension}"
