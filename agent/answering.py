"""A question's whole path: open its attachments, run the loop, check what the answer cites."""

import asyncio
import json
import re
from itertools import chain

from agent import addresses, dispatch, events, loop, research
from agent.events import Call, Done, Reply, SourceFound, only
from agent.evidence import citations, markers
from agent.files import File
from agent.ids import new_id
from agent.models import Unusable
from agent.models.choose import public_label
from agent.tool import Tool
from agent.turn import Turn

_CODE = re.compile(r"^ *```.*?^ *```|`[^`\n]+`", re.DOTALL | re.MULTILINE)  # it holds no links
SEARCHABLE_CHARS = 400  # a longer first message is a pasted text, not a query


async def answer(turn: Turn) -> None:
    await _open_attachments(turn)
    try:
        if turn.question.deep:
            await research.run(turn)
        else:
            _give_head_start(turn)
            await loop.run(turn, turn.runtime.settings.max_steps)
    except Unusable:
        if turn.refund and not turn.usage.total:
            await asyncio.to_thread(turn.refund)
        raise


def conclude(turn: Turn, seconds: float, error: str | None, stopped: bool) -> Done:
    """The turn's last event. Blocks, since old sources may have to be loaded."""
    assert turn.conversation and turn.model
    text = events.answer(turn.log)
    found = {event.source.n for event in only(SourceFound, turn.log)}
    claims = markers.claims(text) if turn.sources.cards else []
    marked = (m.numbers for claim in claims for clause in claim.clauses for m in clause.markers)
    cited = set(chain.from_iterable(marked)) & set(turn.sources.cards)
    sources = {n: turn.sources.get(n) for n in sorted(found | cited)}
    links = list(dict.fromkeys(addresses.find(_CODE.sub(" ", text))))
    unknown = addresses.unsupplied(turn, links)
    return Done(
        conversation=turn.conversation,
        answer=text,
        error=error,
        stopped=stopped,
        sources=[source.card() for source in sources.values()],
        citations=citations.check(text, sources, related=found),
        links=[link for link in links if link not in unknown],
        unknown_links=unknown,
        usage=turn.usage,
        seconds=round(seconds, 2),
        model=public_label(turn.model) if turn.is_guest else turn.model.label,
    )


def _give_head_start(turn: Turn) -> None:
    """Only a first message is sure to make sense alone, and to hold nothing said earlier."""
    question = turn.question
    first = not (turn.earlier or turn.summary or question.attachments)
    if first and len(question.text) <= SEARCHABLE_CHARS:
        for tool, argument in turn.runtime.prompts.assistant(question.assistant).head_start.items():
            dispatch.warm(turn, tool, json.dumps({argument: [question.text]}))


async def _open_attachments(turn: Turn) -> None:
    """Attaching a file is asking for it to be opened, whichever assistant is chosen."""
    calls, offered = [], turn.tools
    for attachment in turn.question.attachments:
        file = turn.files[attachment.id]
        if not attachment.picture and (tool := await asyncio.to_thread(_opener, turn, file)):
            arguments = {"file": file.name}
            if "question" in tool.parameters["properties"] and turn.question.text:
                arguments["question"] = turn.question.text
            calls.append(Call(id=new_id(9), name=tool.name, arguments=json.dumps(arguments)))
            turn.tools = turn.tools | {tool.name: tool}
    if calls:
        turn.emit(Reply(calls=calls, automatic=True))
        await dispatch.run_all(turn, calls)
        turn.tools = offered


def _opener(turn: Turn, file: File) -> Tool | None:
    private_first = sorted(turn.runtime.toolbox.tools.values(), key=lambda tool: not tool.private)
    return next((tool for tool in private_first if tool.wants(file)), None)
