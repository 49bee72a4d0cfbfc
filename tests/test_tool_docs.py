"""The examples in docs/tools.md, run as they are written."""

import json
import re
import shlex
from typing import get_args

import pytest

from agent import Context, views
from agent.events import ToolFinished, only
from agent.mcp import config
from agent.settings import ROOT
from agent.styles.blocks import fenced
from agent.tool import Options
from tests.fakes.http import Server
from tests.fakes.model import call

PAGE = (ROOT / "docs" / "tools.md").read_text(encoding="utf-8")
ARGUMENTS = {"text": "a b c d e f g"}


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def example_files(_isolated, tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    for block in blocks("python"):
        if name := re.match(r"# (\w+\.py)", block):
            (tmp_path / "mine" / name[1]).write_text(block)
    monkeypatch.setenv("DOGEARED_TOOLS_DIR", str(tmp_path / "mine"))


def test_the_command(cli):
    assert cli(*shlex.split(blocks("sh")[0])[2:]).stdout == "3\n"


@pytest.mark.parametrize(
    ("style", "script"),
    [
        ("native", [call("count_words", **ARGUMENTS)]),
        ("json", [json.dumps([{"count_words": ARGUMENTS}]), '[{"reply": {}}]']),
        ("code", [fenced("count_words('a b c d e f g')")]),
    ],
)
async def test_the_first_example_works_in_every_style(dogeared, model, monkeypatch, style, script):
    monkeypatch.setenv("DOGEARED_STYLE", style)
    model.will(*script, "Seven.")
    run = await dogeared.ask("Count them.")
    assert "Count the words in a text" in json.dumps(model.bodies[0])
    assert {step.text for step in only(ToolFinished, run.turn.log)} == {"7"}
    assert run.done.answer == "Seven."


async def test_the_plants(dogeared, model):
    model.will(call("add_plant", name="fern"), call("clear_plants"), "Added.")
    await dogeared.ask("I have a fern.")
    assert "Add a plant first." in model.prompt(0)
    assert "water_plant" not in model.offered(0)
    assert "water_plant" in model.offered(1)
    assert "plant_panel" not in model.offered(1)
    assert "The user's plants: fern" in model.prompt(1)
    assert "needs the user's approval" in model.prompt(2)

    async def card():
        return (await dogeared.tool("plant_panel")).views[-1]

    water = (await card()).actions[0]
    assert (await dogeared.tool(water.tool, **water.arguments)).ok
    assert (await card()).facts != {"Watered": "never"}
    assert (await dogeared.tool("plant_panel", search="oak")).text == "Plants: 0"
    await dogeared.tool("clear_plants")
    assert (await dogeared.tool("plant_panel")).text == "Plants: 0"
    await dogeared.tool("undo_change")
    assert (await card()).title == "fern"


async def test_the_handbook(dogeared, model, monkeypatch):
    with Server(lambda request: "Lunch is at noon. Staff get 25 days of holiday.") as handbook:
        monkeypatch.setenv("DOGEARED_HANDBOOK_URL", handbook.url)
        model.will(call("ask_handbook", question="holiday"), "Staff get 25 days of holiday [1].")
        run = await dogeared.ask("How much holiday do I get?")
    assert "[1] Staff handbook" in model.prompt()
    assert [citation.found for citation in run.done.citations] == [True]


async def test_the_sandbox_example(dogeared):
    [code] = [block for block in blocks("python") if not block.startswith("#")]
    assert (await dogeared.tool("run_python", code=code)).text == "3\nAsia/Tokyo"


def test_the_servers_example(tmp_path):
    (tmp_path / "mcp.json").write_text(blocks("json")[0])
    servers = config.read(tmp_path / "mcp.json")
    assert [(s.approval, s.owner_only) for s in servers.values()] == [(True, True), (False, True)]


def test_the_reference_is_whole():
    members = [name for name in vars(Context) if not name.startswith("_")]
    kinds = [view.__name__ for view in get_args(get_args(views.View)[0])]
    rows = re.findall(r"^\| `(?:await )?(\w+)", PAGE, re.MULTILINE)
    assert not {*Options.__annotations__, *members, *kinds} - set(rows)
