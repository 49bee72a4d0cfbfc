"""Calls through the server's own tool-calling."""

from collections.abc import Callable
from dataclasses import replace

from agent import history
from agent.events import Reply
from agent.models import Delta, Message, Request
from agent.styles import Step
from agent.turn import Turn


async def reply(turn: Turn, step: Step, listen: Callable[[Delta], None]) -> Reply:
    # Some servers ignore tool_choice, so the sure way to get an answer is to offer nothing.
    tools = [] if step.must_answer else step.tools
    last_word = turn.runtime.prompts.render("must_answer") if step.must_answer else ""
    # Some chat templates allow one system message only.
    system = Message("system", "\n\n".join([step.instructions, step.situation, last_word]).strip())
    messages = history.messages(turn, taken=Request([system], tools).tokens)
    return await turn.ask(Request([system, *_fold_automatic(messages)], tools), listen)


def _fold_automatic(messages: list[Message]) -> list[Message]:
    """Give the results of our own calls as the user's text.

    Servers that sign their calls, or want their reasoning back, refuse calls that they never made.
    """
    folded: list[Message] = []
    ours = False
    for message in messages:
        if message.role != "tool":
            ours = bool(message.reply and message.reply.automatic)
        if not ours:
            folded.append(message)
        elif message.role == "tool":
            folded[-1] = replace(folded[-1], text=f"{folded[-1].text}\n\n{message.text}")
    return folded
