"""Opening a turn: check that it may run, save its question, and load what it needs. Blocks."""

import textwrap
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from agent import research
from agent.caps import Resource
from agent.direct import tools_of
from agent.errors import Problem
from agent.events import Attachment, Question, only
from agent.evidence.sources import Sources
from agent.files import File
from agent.ids import new_id
from agent.models import Model
from agent.runtime import Runtime
from agent.store.conversations import Conversation
from agent.store.turns import StoredTurn
from agent.tool import Tool
from agent.turn import WINDOW_GUESS, Turn
from agent.visitor import Preferences, Visitor

MOST_ATTACHMENTS = 10
MOST_TURNS_LOADED = 200
TURNS_WITH_PICTURES = 2


@dataclass(frozen=True)
class Ask:
    """A message, and how to answer it."""

    text: str
    conversation: str | None = None  # None starts one
    new_id: str | None = None  # for the one that it starts; random by default
    assistant: str | None = None  # None keeps the conversation's
    attachments: Sequence[str] = ()  # ids from Chat.attach
    deep: bool = False
    replacing: int | None = None  # an earlier turn, to edit or retry; later ones go with it
    can_approve: bool = False  # the interface will put approvals to the user
    own_model: Model | None = None  # on the visitor's own key; closed when the turn ends


@dataclass(frozen=True)
class Opened:
    conversation: str
    id: int
    turn: Turn
    earlier: list[StoredTurn]
    follows: int  # the turn before this one, or 0


def check(runtime: Runtime, visitor: Visitor, ask: Ask) -> None:
    """The refusals that need no database."""
    if not ask.text.strip() and not ask.attachments:
        raise Problem("The message is empty.")
    if len(ask.attachments) > MOST_ATTACHMENTS:
        raise Problem(f"Attach at most {MOST_ATTACHMENTS} files to one message.")
    if ask.assistant:
        runtime.prompts.assistant(ask.assistant)
    runtime.caps.check_message(visitor, ask.text)


def open_turn(runtime: Runtime, model: Model, visitor: Visitor, ask: Ask) -> Opened:
    store = runtime.store
    files = {key: store.files.get(visitor.id, key) for key in ask.attachments}
    conversation = _conversation(runtime, visitor, ask, list(files.values()))
    key = conversation.id
    attachments = [
        Attachment(id=file_id, name=file.name, picture=file.picture_type is not None)
        for file_id, file in files.items()
    ]
    question = Question(
        text=ask.text.strip(),
        assistant=conversation.assistant,
        attachments=attachments,
        deep=ask.deep,
    )
    earlier, cards = [], []
    if ask.conversation:
        after = conversation.summary_through
        earlier = store.turns.load(key, after=after, before=ask.replacing, last=MOST_TURNS_LOADED)
        cards = store.conversations.source_cards(key)
    for stored in earlier[-TURNS_WITH_PICTURES:]:
        if stored.done and not stored.done.error:  # a picture that was refused is not sent again
            shown = [a.id for a in only(Question, stored.log)[0].attachments if a.picture]
            files |= {file_id: store.files.get(visitor.id, file_id) for file_id in shown}
    preferences = store.visitors.preferences(visitor.id)
    turn = Turn(
        runtime,
        visitor,
        _tools(runtime, visitor, question, preferences),
        question,
        conversation=key,
        model=ask.own_model or model,
        preferences=preferences,
        earlier=[stored.log for stored in earlier],
        summary=conversation.summary,
        memory=conversation.memory,
        sources=Sources(cards, partial(store.conversations.source_text, key)),
        files=files,
        log=[question],
        can_ask=ask.can_approve,
        pays_own_way=ask.own_model is not None,
    )

    costs: list[Resource] = ["turns", "research"] if ask.deep else ["turns"]
    if ask.own_model:
        costs = ["actions"]
    runtime.caps.check_storage(visitor, 0)
    day = runtime.caps.spend(visitor, *costs)
    turn.refund = partial(runtime.caps.refund, visitor, day, *costs)
    try:
        most_running = runtime.caps.most_running(visitor)
        number = store.turns.begin(visitor.id, conversation, question, ask.replacing, most_running)
    except Exception:
        turn.refund()
        raise
    return Opened(
        key, number, turn, earlier, earlier[-1].id if earlier else conversation.summary_through
    )


def _conversation(runtime: Runtime, visitor: Visitor, ask: Ask, files: list[File]) -> Conversation:
    if ask.conversation is None:
        start = " ".join(ask.text[:300].split()) or files[0].name
        # A script without spaces has no word to stop at.
        title = textwrap.shorten(start, 60, placeholder="…").lstrip("…") or start[:40] + "…"
        assistant = ask.assistant or "assistant"
        key = ask.new_id or new_id()
        return Conversation(id=key, title=title, assistant=assistant, updated=time.time())
    conversation = runtime.store.conversations.get(visitor.id, ask.conversation)
    if ask.assistant or conversation.assistant not in runtime.prompts.assistants:
        conversation.assistant = ask.assistant or "assistant"
    if ask.replacing:  # nothing of the turns that are dropped may reach the model
        remembered = conversation.memory.items()
        conversation.memory = {k: v for k, v in remembered if k.startswith(WINDOW_GUESS)}
        if ask.replacing <= conversation.summary_through:
            conversation.summary, conversation.summary_through = "", 0
    return conversation


def _tools(
    runtime: Runtime, visitor: Visitor, question: Question, preferences: Preferences
) -> dict[str, Tool]:
    assistants = runtime.prompts.assistants
    lent = question.deep and research.ASSISTANT in assistants
    assistant = assistants[research.ASSISTANT if lent else question.assistant]
    usable = {name: tool for name, tool in tools_of(runtime, visitor).items() if tool.for_model}
    listed = [name for name in usable if assistant.tools == "all" or name in assistant.tools]
    chosen = {name: usable[name] for name in listed if name not in preferences.tools_off}
    if question.deep:
        # A tool that gets a head start on the user's words is one that searches.
        _check_can_research(
            [name for name in listed if name in assistant.head_start] or listed, chosen
        )
    if chosen and runtime.settings.style == "code":  # code is then the only way to call anything
        chosen |= {name: tool for name, tool in usable.items() if tool.runs_code}
    return chosen


def _check_can_research(searching: list[str], chosen: dict[str, Tool]) -> None:
    if not searching:
        raise Problem("Deep research needs a tool to search with, and this assistant has none.")
    if chosen.keys().isdisjoint(searching):
        names = " or ".join(name.replace("_", " ").capitalize() for name in searching)
        raise Problem(
            f"Deep research needs {names}, which is switched off. "
            "Switch it on in Settings, or ask a quick question."
        )
