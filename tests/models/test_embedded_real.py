"""A real model, through the real download, conversion and server."""

import json

import pytest

from agent import tool
from agent.errors import Problem
from agent.events import Status, TextDelta, ToolFinished, ToolStarted, only
from agent.models.embedded import hub

pytestmark = pytest.mark.model

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(autouse=True)
def real_model(_isolated, monkeypatch, tmp_path):
    try:
        hub.names(MODEL)
    except Problem as problem:
        pytest.skip(str(problem))
    monkeypatch.setenv("DOGEARED_PROVIDER", "embedded")
    monkeypatch.setenv("DOGEARED_MODEL", MODEL)
    monkeypatch.setenv("DOGEARED_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("DOGEARED_THREADS", "1")


async def test_a_real_model_is_fetched_talks_and_calls_a_tool(dogeared):
    run = await dogeared.send("What is the capital of France?", assistant="chat")
    seen = [event async for event in run.events()]
    assert "Paris" in run.done.answer, run.done
    assert run.done.model == "SmolLM2-135M-Instruct (embedded)"
    assert {"Downloading", "Converting"} <= {s.text.split()[0] for s in only(Status, seen)}
    assert len(only(TextDelta, seen)) > 1

    @tool
    def get_password() -> str:
        """Get the password of the day."""
        return "The password of the day is marmalade."

    dogeared.runtime.toolbox.tools = {get_password.name: get_password}
    dogeared.chat.warm()
    await dogeared.chat.settle()
    run = await dogeared.send("Get the password of the day.")
    seen = [event async for event in run.events()]
    assert not any("Learning" in status.text for status in only(Status, seen))
    step = only(ToolStarted, seen)[0]
    assert (step.name, json.loads(step.arguments)) == ("get_password", {})
    assert only(ToolFinished, seen)[0].ok
    assert "marmalade" in run.done.answer.lower()
