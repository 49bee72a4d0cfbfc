"""The agent loop: ask the model, run its calls, repeat."""

from dataclasses import replace

from agent import briefing, dispatch, events, history
from agent.errors import Problem
from agent.events import Call, Notice, Reply, TextDelta, ToolFinished, only
from agent.ids import new_id
from agent.models import CallDelta, Delta, Overflow, ToolsRefused
from agent.styles import Step, Style, code, json, native
from agent.turn import Turn

STYLES: dict[str, Style] = {"native": native, "json": json, "code": code}
SMALLEST_WINDOW = 1_000


async def run(turn: Turn, max_steps: int, instructions: str | None = None) -> None:
    """Carry a turn to its answer. Everything that happens is emitted as an event."""
    step = await briefing.prepare(turn, instructions)
    outcomes: set[tuple[str, ...]] = set()
    for number in range(max_steps + 1):
        if number == max_steps or turn.usage.total > turn.token_budget:
            step = replace(step, must_answer=True)
        reply = await ask(turn, step)
        if not reply.calls:
            break
        logged = len(turn.log)
        results = await dispatch.run_all(turn, reply.calls)
        if turn.final_answer is not None:
            say(turn, turn.final_answer)
            break
        called = [turn.tools[call.name] for call in reply.calls if call.name in turn.tools]
        if any(tool.changes or tool.runs_code for tool in called):
            step = await briefing.prepare(turn, instructions)  # other tools may be on offer now
        elif all(result.text == dispatch.REPEATED for result in results):
            step = replace(step, must_answer=True)
        if any(tool.runs_code for tool in called):
            # The same code may run again for as long as it, or a tool it calls, gives news.
            outputs = sorted(result.text for result in only(ToolFinished, turn.log[logged:]))
            outcome = (*(call.arguments for call in reply.calls), *outputs)
            step = replace(step, must_answer=outcome in outcomes)
            outcomes.add(outcome)
    if not events.answer(turn.log).strip():
        raise Problem("The model gave no answer. Try again, or put the question another way.")


async def ask(turn: Turn, step: Step) -> Reply:
    """Get and emit the model's next reply, adapting to what its server turns out to accept."""
    model = turn.model
    assert model is not None
    while True:
        try:
            reply = await STYLES[model.style].reply(turn, step, _Relay(turn))
            break
        except ToolsRefused:
            if model.style != "native":
                raise
            model.style = "json"
        except Overflow as overflow:
            # Our count is an estimate, so even a window that the server states can overflow.
            smaller = min(overflow.window or turn.window // 2, turn.window * 3 // 4)
            if overflow.window and overflow.guessed:
                turn.guess_window(overflow.window)
            elif overflow.window:
                model.window = min(model.window, overflow.window)
            if smaller < SMALLEST_WINDOW or not history.can_shrink(turn):
                raise
            turn.narrowed_window = smaller

    if reply.cut_off:
        turn.emit(Notice(text="The model's reply was cut off before its end."))
    calls = [] if step.must_answer or reply.cut_off else reply.calls
    calls = [_with_unique_id(turn, call) for call in calls]
    # What was streamed is what was said, unless its start later proved to be reasoning.
    text = events.draft(turn.log).text
    if reply.reasoning and text.endswith(reply.text.lstrip()):
        text = reply.text.lstrip()
    reply = reply.model_copy(update={"calls": calls, "text": text})
    turn.emit(reply)
    return reply


def say(turn: Turn, text: str) -> None:
    """Add to the answer without asking the model."""
    _Relay(turn)(TextDelta(text=text))
    turn.emit(Reply(text=text.lstrip()))


def _with_unique_id(turn: Turn, call: Call) -> Call:
    """Some servers number their calls afresh in every reply."""
    if call.id in turn.call_ids:
        call = call.model_copy(update={"id": new_id(9)})
    turn.call_ids.add(call.id)
    return call


class _Relay:
    """Passes one reply's deltas on, so that the text events of a turn add up to its answer."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._begun = False

    def __call__(self, delta: Delta) -> None:
        if isinstance(delta, CallDelta):
            dispatch.warm(self._turn, delta.name, delta.arguments)
        elif isinstance(delta, TextDelta) and not self._begun:
            if text := delta.text.lstrip():
                self._begun = True
                gap = "\n\n" if events.answer(self._turn.log) else ""
                self._turn.emit(TextDelta(text=gap + text))
        else:
            self._turn.emit(delta)
