"""The json style for a small model, which does well only at one plain task at a time.

The choice has a prompt of examples, and the answer a prompt with none, which would leak into it.
The embedded model keeps both prompts read, so only the question is read twice.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace

from agent import dispatch, events, history
from agent.context import Context
from agent.direct import tools_of
from agent.errors import Problem
from agent.events import Call, Event, Question, Reply, TextDelta, ToolFinished, ToolStarted, only
from agent.evidence.words import terms
from agent.models import Delta, Message, Model, Overflow, Request
from agent.runtime import Runtime
from agent.styles import Step
from agent.styles.json import choice
from agent.styles.json.menu import Menu
from agent.turn import Turn
from agent.visitor import Visitor

WAITING = "waiting_calls"  # a key in the conversation's memory
CHOICE_TOKENS = 300
FRAMING_TOKENS = 100  # for the words around the results
# The choice sees only this much, so that it fits beside the examples.
TURNS_SEEN = 2
QUESTION_CHARS = 600
EARLIER_CHARS = 200


@dataclass
class _Plan:
    """The model names a turn's calls at once. Asked for more, it finds needless ones."""

    offered: set[str] | None = None  # at the last step
    waiting: list[choice.Named] = field(default_factory=list)
    left_over: list[choice.Named] = field(default_factory=list)  # from the turn before


async def reply(turn: Turn, step: Step, listen: Callable[[Delta], None]) -> Reply:
    """A call waits until its tool is on offer, which another call may bring about."""
    plan = turn.scoped.get(_Plan)
    offered = set() if step.must_answer else {tool.name for tool in step.tools}
    if plan.offered is None:
        # With a result already, such as an attachment's, there is something to answer from.
        if not (step.must_answer or only(ToolFinished, turn.log)):
            plan.waiting = await _choose(turn, set(turn.tools), listen)
        settled = {*offered, *dict(plan.waiting)}
        plan.left_over = [call for call in turn.memory.pop(WAITING, []) if call[0] not in settled]
    elif new := offered - plan.offered - {*dict(plan.waiting), *dict(plan.left_over)}:
        plan.waiting += await _choose(turn, new, listen)
    plan.offered = offered

    ready = [call for call in [*plan.waiting, *plan.left_over] if call[0] in offered]
    plan.waiting = [call for call in plan.waiting if call not in ready]
    plan.left_over = [call for call in plan.left_over if call not in ready]
    if ready:
        return Reply(calls=[choice.as_call(*call) for call in ready])

    if plan.waiting:  # the user's next message may supply what is missing
        turn.memory[WAITING] = plan.waiting
    elif said := _set_answer(turn):
        listen(TextDelta(text=said))
        return Reply(text=said)
    missed = [turn.tools[name] for name in dict(plan.waiting)]
    reasons = [await dispatch.why_unavailable(tool, Context(turn, tool)) for tool in missed]
    request = Request(_for_answer(turn, step, list(filter(None, reasons))))
    return (await turn.ask(request, listen)).model_copy(update={"calls": []})


async def warm(runtime: Runtime, model: Model) -> None:
    """Have a small model read the default assistant's examples before anyone asks."""
    if model.small and model.style == "json":
        listed = runtime.prompts.assistant("assistant").tools
        tools = tools_of(runtime, Visitor())
        tools = {name: tool for name, tool in tools.items() if listed == "all" or name in listed}
        question = Question(text="", assistant="assistant")
        turn = Turn(runtime, Visitor(), tools, question, model=model)
        with suppress(Problem):  # the model's status says what is wrong
            menu = Menu(turn)
            if schema := menu.schema(set(tools)):
                messages = menu.prefix() + _recent_talk(turn, menu)
                request = Request(messages, schema=schema, max_tokens=1)
                await model.ask(request, lambda delta: None)


async def _choose(
    turn: Turn, among: set[str], listen: Callable[[Delta], None]
) -> list[choice.Named]:
    menu = Menu(turn)
    if not (schema := menu.schema(among)):
        return []
    talk = _recent_talk(turn, menu)
    request = Request(menu.prefix() + talk, schema=schema, max_tokens=CHOICE_TOKENS)
    try:
        written = await turn.ask(request, choice.watcher(listen))
    except Overflow:  # the conversation's part in this prompt is small, and cannot shrink
        raise Problem(
            "This assistant's tools and examples do not fit the model: give it fewer, or raise "
            "DOGEARED_CONTEXT_TOKENS."
        ) from None
    calls = menu.read(written.text)
    # After "and this one too", it writes the last turn's calls again before the new one.
    before = [(c.name, c.arguments) for log in turn.earlier[-1:] for c in _calls_in(log)]
    calls = [c for c in calls if (c[0], choice.as_call(*c).arguments) not in before] or calls
    # Beside the right call it may add one from its examples, such as a level that nobody gave.
    said = set(terms(" ".join(message.text for message in talk)))
    return [call for call in calls if _rests_on(said, call)] or calls


def _rests_on(said: set[str], call: choice.Named) -> bool:
    """Whether a call has no text in its arguments, or some of the conversation's words."""
    own = terms(" ".join(str(value) for value in call[1].values() if isinstance(value, str | list)))
    return not own or not said.isdisjoint(own)


def _recent_talk(turn: Turn, menu: Menu) -> list[Message]:
    messages, answered = [], ""
    for log in turn.earlier[-TURNS_SEEN:]:
        calls = [call for call in _calls_in(log) if len(call.arguments) <= EARLIER_CHARS]
        messages.append(menu.question("", _ends(only(Question, log)[0].text, EARLIER_CHARS)))
        messages.append(Message("assistant", menu.write(map(choice.named, calls))))
        answered = " ".join(_ends(events.answer(log), EARLIER_CHARS).split())
    messages.append(menu.question(answered, _ends(turn.question.text, QUESTION_CHARS)))
    return messages


def _set_answer(turn: Turn) -> str:
    """Where the results are the answer, retelling them would only add time and mistakes."""
    names = {step.id: step.name for step in only(ToolStarted, turn.log) if not step.parent}
    results = [result for result in only(ToolFinished, turn.log) if result.id in names]
    said = [turn.runtime.prompts.say(names[r.id], r.text) if r.ok else "" for r in results]
    return "\n\n".join(said) if all(said) else ""


def _for_answer(turn: Turn, step: Step, unavailable: list[str]) -> list[Message]:
    """Earlier questions and answers, then this turn's results, and the question last."""
    prompts = turn.runtime.prompts
    text = prompts.render(
        "small_system",
        instructions=_own_instructions(turn, step),
        today=f"{turn.visitor.now():%A, %d %B %Y}",
        standing=turn.preferences.instructions if turn.preferences else "",
        summary=turn.summary,
    )
    system = Message("system", text)
    whole = history.messages(turn, system.tokens + FRAMING_TOKENS)
    now = max(index for index, message in enumerate(whole) if message.role == "user")
    earlier = [Message(m.role, m.text, m.pictures) for m in whole[:now] if not (m.calls or m.call)]
    results = [message for message in whole[now:] if message.call]
    worked = {result.id for result in only(ToolFinished, turn.log) if result.ok}
    advice = [prompts.of(m.call.name).after for m in results if m.call and m.call.id in worked]
    text = prompts.render(
        "small_answer",
        results=[message.text for message in results],
        advice=list(dict.fromkeys(filter(None, advice))),
        failed=bool(results) and not worked,
        unavailable=unavailable,
        question=whole[now].text,
    )
    return [system, *earlier, replace(whole[now], text=text)]


def _own_instructions(turn: Turn, step: Step) -> str:
    """Without the tools' guidance, which the examples and each tool's `after` stand in for."""
    text = step.instructions
    for advice in turn.runtime.prompts.guidance(turn.tools):
        text = text.replace(advice, "")
    return text.strip()


def _calls_in(log: list[Event]) -> list[Call]:
    return [call for said in only(Reply, log) if not said.automatic for call in said.calls]


def _ends(text: str, chars: int) -> str:
    """What is asked of a long text stands before it or after it."""
    return text if len(text) <= chars else f"{text[: chars * 2 // 3]} … {text[-chars // 3 :]}"
