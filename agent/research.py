"""Deep research: a plan, sub-agents in parallel, a check for gaps, then a report."""

import asyncio
import json
from dataclasses import dataclass, replace

from agent import asides, dispatch, events, history, loop
from agent.context import Context
from agent.errors import Problem
from agent.events import (
    ApprovalAnswered,
    ApprovalAsked,
    Call,
    Event,
    Plan,
    Question,
    Reply,
    SourceFound,
    Status,
    ToolFinished,
    ToolStarted,
    only,
)
from agent.ids import new_id
from agent.runtime import Instances
from agent.tool import Result, tool
from agent.turn import Turn

ASSISTANT = "researcher"  # lends its tools, if prompts.yaml has it
FIRST_ROUND = 5
SECOND_ROUND = 3
STEPS_EACH = 3
SECONDS_EACH = 900


@dataclass(frozen=True)
class Finding:
    question: str
    text: str


async def run(turn: Turn) -> None:
    findings: list[Finding] = []
    try:
        await _gather(turn, findings)
        turn.emit(Status(text="Writing the report"))
        turn.tools = {}
        await loop.run(turn, 0, turn.runtime.prompts.render("research_report"))
    except (asyncio.CancelledError, Problem):
        if findings:
            if (begun := events.draft(turn.log)).text:
                turn.emit(begun)
            found = [f"### {finding.question}\n\n{finding.text}" for finding in findings]
            loop.say(turn, "\n\n".join(["The research ended early. It had found this.", *found]))
        raise


async def _gather(turn: Turn, findings: list[Finding]) -> None:
    assert turn.model
    prompts, question = turn.runtime.prompts, turn.question.text
    room = history.room(turn.window)
    # A fifth of the budget is kept for the report.
    turn.token_budget = turn.runtime.settings.research_tokens * 0.8

    turn.emit(Status(text="Planning the research"))
    recent = [m.text[:300] for log in turn.earlier[-2:] for m in history.of_turn(turn, log)]
    earlier, today = " ".join([turn.summary, *recent]).strip(), f"{turn.visitor.now():%Y-%m-%d}"
    most = 3 if turn.model.small else FIRST_ROUND
    prompt = prompts.render(
        "research_plan", question=question, earlier=earlier[-room:], today=today, most=most
    )
    plan = await asides.ask_for_questions(turn, prompt, most) or [question]
    await _round(turn, plan, findings)

    if findings and turn.usage.total < turn.token_budget:
        turn.emit(Status(text="Checking for gaps"))
        brief = [replace(found, text=found.text[: 2 * room // len(findings)]) for found in findings]
        most = 1 if turn.model.small else SECOND_ROUND
        prompt = prompts.render("research_gaps", question=question, findings=brief, most=most)
        gaps = await asides.ask_for_questions(turn, prompt, most)
        await _round(turn, [gap for gap in gaps if gap not in plan], findings)


async def _round(turn: Turn, questions: list[str], findings: list[Finding]) -> None:
    if not questions:
        return
    steps = {new_id(9): question for question in questions}

    @tool(seconds=SECONDS_EACH, outside=True)
    async def research(question: str, context: Context) -> Result:
        worker = _sub_agent(turn, question, context.step)
        instructions = turn.runtime.prompts.render("research_worker", question=turn.question.text)
        try:
            await loop.run(worker, STEPS_EACH, instructions)
        finally:
            await worker.scoped.close()
        findings.append(Finding(question, events.answer(worker.log)))
        numbers = sorted({found.source.n for found in only(SourceFound, worker.log)})
        headings = [turn.sources.get(n).quote([]) for n in numbers]
        text = "\n".join([question, findings[-1].text, *headings])
        return Result(text, summary="Researched a question")

    calls = [
        Call(id=step, name=research.name, arguments=json.dumps({"question": question}))
        for step, question in steps.items()
    ]
    turn.emit(Reply(calls=calls, automatic=True))
    turn.emit(Plan(steps=steps))
    await dispatch.run_all(replace(turn, tools={research.name: research}), calls)


def _sub_agent(turn: Turn, question: str, step: str) -> Turn:
    """It shares the sources and the budget. The reader sees its tool calls, not its words."""

    def pass_up(event: Event) -> None:
        if isinstance(event, ToolStarted):
            turn.emit(event.model_copy(update={"parent": event.parent or step}))
        elif isinstance(event, ToolFinished | SourceFound | ApprovalAsked | ApprovalAnswered):
            turn.emit(event)

    asked = Question(text=question, assistant=turn.question.assistant)
    return replace(
        turn,
        parent=turn,
        question=asked,
        earlier=[],
        summary="",
        log=[asked],
        listeners=[pass_up],
        scoped=Instances(),
        calls_made=set(),
    )
