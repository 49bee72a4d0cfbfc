"""Model calls outside the loop: summaries, follow-up questions and research plans."""

import re

from pydantic_core import from_json

from agent import history
from agent.events import Done
from agent.models import Message, Request
from agent.store.turns import StoredTurn
from agent.turn import Turn

TURNS_KEPT_WHOLE = 2
MOST_TURNS_UNSUMMARISED = 150


async def ask_for_questions(turn: Turn, prompt: str, most: int) -> list[str]:
    """Empty if the reply holds none that can be read."""
    questions = {"type": "array", "items": {"type": "string"}, "maxItems": most}
    schema = {
        "type": "object",
        "properties": {"questions": questions},
        "required": ["questions"],
        "additionalProperties": False,
    }
    reply = await turn.ask(Request([Message("user", prompt)], schema=schema))
    listed = re.search(r"\[.*\]", reply.text, re.DOTALL)  # servers may ignore the schema
    try:
        found = from_json(listed[0]) if listed else []
    except ValueError:
        return []
    texts = [" ".join(item.split())[:300] for item in found if isinstance(item, str)]
    return list(dict.fromkeys(filter(None, texts)))[:most]


async def suggest(turn: Turn, done: Done) -> list[str]:
    assert turn.model
    if turn.model.small:  # a call would hold up the next real question
        titles = [source.title for source in done.sources if source.status == "read"]
        return [f"What else does “{title[:80]}” say?" for title in titles[:2]]
    question, answer = turn.question.text[:1_000], done.answer[:2_000]
    prompt = turn.runtime.prompts.render("suggest", question=question, answer=answer)
    return await ask_for_questions(turn, prompt, 3)


async def summarise(turn: Turn, turns: list[StoredTurn]) -> tuple[str, int] | None:
    """Once the turns fill half the prompt: a new summary, and the last turn that it covers."""
    room = history.room(turn.window)
    talks = [history.shortened(history.of_turn(turn, stored.log)) for stored in turns]
    crowded = sum(map(history.tokens, talks)) > room // 2 or len(turns) > MOST_TURNS_UNSUMMARISED
    if not crowded or len(turns) <= TURNS_KEPT_WHOLE:
        return None
    messages: list[Message] = []
    for stored, talk in zip(turns[:-TURNS_KEPT_WHOLE], talks, strict=False):
        messages += [Message(m.role, m.text[: room // 2]) for m in talk if m.text]
        through = stored.id
        if history.tokens(messages) > room // 2:
            break  # the rest waits for the next turn's summary
    words = min(400, room // 20)
    prompt = turn.runtime.prompts.render(
        "summarise", summary=turn.summary, messages=messages, words=words
    )
    reply = await turn.ask(
        Request([Message("user", prompt)], max_tokens=words * 2, background=True)
    )
    return (reply.text.strip()[: words * 8], through) if reply.text.strip() else None
