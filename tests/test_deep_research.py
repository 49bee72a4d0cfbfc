import json

import pytest

from agent.errors import Problem
from agent.events import Plan, TextDelta, ToolFinished, only
from agent.visitor import Preferences, Visitor
from tests.fakes.model import Say, call
from tests.fakes.web import Web
from ui import labels

FACTS = {
    "Where do puffins nest?": "Puffins nest in burrows on sea cliffs.",
    "What do puffins eat?": "Puffins eat sand eels and herring.",
    "How long do puffins live?": "Puffins live for about 20 years.",
}
NEST, EAT, LIVE = FACTS


@pytest.fixture(autouse=True)
def web(monkeypatch):
    with Web() as web:
        web.use(monkeypatch.setenv)
        for number, (question, fact) in enumerate(FACTS.items()):
            web.results[question] = [web.page(f"/{number}", fact, title=f"Puffins {number}")]
        yield web


def researcher(body, stall_on=None):
    system, last = body["messages"][0]["content"], body["messages"][-1]
    if "Plan the research" in system:
        return "```json\n" + json.dumps({"questions": [NEST, EAT]}) + "\n```"
    if "still missing" in system:
        return json.dumps({"questions": [LIVE, EAT]})
    if "research is done" in system:
        return " ".join(line for line in last["content"].splitlines() if line.endswith("]."))
    question = body["messages"][1]["content"]
    if question == stall_on:
        return Say(stall=True)
    if last["role"] == "user" and body.get("tools"):
        return call("web_search", queries=[question])
    heading = next(line for line in last["content"].splitlines() if line.startswith("["))
    return f"{FACTS[question][:-1]} {heading.split()[0]}."


async def test_a_plan_a_second_round_and_a_checked_report(dogeared, model, web):
    model.fallback = researcher
    run = await dogeared.ask("Tell me all about puffins", deep=True)
    assert [list(plan.steps.values()) for plan in only(Plan, run.turn.log)] == [[NEST, EAT], [LIVE]]
    assert sorted(web.searches) == sorted(FACTS)
    assert [citation.found for citation in run.done.citations] == [True] * 3
    assert labels.steps(run.turn.log).startswith("Researched 3 of 3 questions, read 3 pages")


async def test_stop_keeps_what_was_found(dogeared, model):
    model.fallback = lambda body: researcher(body, stall_on=EAT)
    run = await dogeared.send("Tell me all about puffins", deep=True)
    async for event in run.events():
        if isinstance(event, ToolFinished) and event.text.startswith(NEST):
            await dogeared.chat.stop(run.turn.visitor, run.conversation)
    assert run.done.stopped and "burrows" in run.done.answer
    assert [citation.found for citation in run.done.citations] == [True]


async def test_stop_during_the_report_keeps_the_findings_too(dogeared, model):
    def reply(body):
        is_report = "research is done" in body["messages"][0]["content"]
        return Say("This report covers", stall=True) if is_report else researcher(body)

    model.fallback = reply
    run = await dogeared.send("Tell me all about puffins", deep=True)
    async for event in run.events():
        if isinstance(event, TextDelta) and event.text.endswith("covers"):
            await dogeared.chat.stop(run.turn.visitor, run.conversation)
    assert run.done.answer.startswith("This report covers\n\nThe research ended early")
    assert "burrows" in run.done.answer and "20 years" in run.done.answer


async def test_a_spent_budget_skips_the_second_round(dogeared, model, monkeypatch):
    monkeypatch.setenv("DOGEARED_RESEARCH_TOKENS", "1500")
    model.fallback = researcher
    run = await dogeared.ask("Tell me all about puffins", deep=True)
    assert len(only(Plan, run.turn.log)) == 1 and "burrows" in run.done.answer


@pytest.mark.parametrize("off", [["web_search"], ["web_search", "extract_content"]])
async def test_with_search_switched_off_nothing_is_spent(dogeared, model, off):
    ann = Visitor("ann")
    dogeared.runtime.store.visitors.set_preferences(ann.id, Preferences(tools_off=off))
    with pytest.raises(Problem, match="needs Web search, which is switched off"):
        await dogeared.ask("Tell me all about puffins", visitor=ann, deep=True)
    assert not model.bodies and dogeared.runtime.caps.left(ann, "research") == 2
