import asyncio
import json
import re
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.addresses import could_leak
from agent.direct import tools_of
from agent.errors import Problem
from agent.events import ApprovalAsked
from agent.mcp import config, safe_name
from agent.settings import ROOT
from agent.visitor import Visitor
from tests.fakes.model import call

# As a module, since its folder holds an http.py that would hide the standard library's.
STDIO = {"command": sys.executable, "args": ["-m", "tests.fakes.mcp_server"], "cwd": str(ROOT)}
HEADERS = {"Authorization": "Bearer open-sesame"}


@pytest.fixture
def connect(dogeared, tmp_path, monkeypatch):
    async def connect(**servers):
        (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
        monkeypatch.setenv("DOGEARED_MCP_CONFIG", str(tmp_path / "mcp.json"))
        await asyncio.create_task(dogeared.runtime.connect())  # another task will close it
        return dogeared.runtime.toolbox

    return connect


@contextmanager
def http_server(port=0):
    command = [STDIO["command"], *STDIO["args"], "http", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as process:
        try:
            yield int(process.stdout.readline())
        finally:
            process.kill()


def children(word):
    living = (child for child in psutil.Process().children() if child.status() != "zombie")
    return [child for child in living if word in " ".join(child.cmdline())]


async def test_a_stdio_server(dogeared, connect, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-hosts-own-key")
    monkeypatch.setenv("LENT", 'lent-"on"-purpose')
    toolbox = await connect(notes=STDIO | {"env": {"SERVICE_KEY": "${LENT}"}})

    # The list has four pages.
    assert {"add", "read_environment_v2", "notes_web_search"} <= set(toolbox.tools)
    assert toolbox.failures == [
        "The tool misdescribed of the MCP server notes was skipped: its schema is not valid."
    ]
    assert "add" not in tools_of(dogeared.runtime, Visitor("a-stranger"))

    assert (await dogeared.tool("add", a=2, b=3)).text == "5"
    wrong = await dogeared.tool("add", a="two", b=3)
    assert wrong.text == "Wrong arguments for add. a: 'two' is not of type 'integer'."
    failed = await dogeared.tool("fail")
    assert (failed.ok, failed.text) == (False, "The key [hidden] is wrong.")
    assert (await dogeared.tool("draw")).views[0].name == "image.png"
    assert (await dogeared.tool("run_python", code="add(20, b=22)")).text == "42"

    environment = json.loads((await dogeared.tool("read_environment_v2")).text)
    assert environment["SERVICE_KEY"] == 'lent-"on"-purpose'
    assert not [name for name in environment if name.startswith(("OPENAI", "DOGEARED", "LENT"))]

    model.will(call("add", a=1000, b=234), "Nobody could approve.")
    await dogeared.ask("Add them.")
    assert "needs the user's approval" in model.prompt()
    model.will(call("add", a=1000, b=234), "Done.")
    run = await dogeared.send("Add them.", can_approve=True)
    async for event in run.events():
        if isinstance(event, ApprovalAsked):
            run.obey(f"yes {event.id}")
    assert "1234" in model.prompt()
    assert could_leak(run.turn, "https://made-up.example")

    assert (await dogeared.tool("die")).text == "The MCP server notes failed: it has stopped."
    assert (await dogeared.tool("add", a=1, b=1)).text == "2"

    assert children("mcp_server")
    await dogeared.restart()
    assert not children("mcp_server")


async def test_http_servers(dogeared, connect):
    with http_server() as port:
        url = f"http://127.0.0.1:{port}"
        toolbox = await connect(
            new={"url": f"{url}/mcp", "headers": HEADERS, "approval": False, "owner_only": False},
            old={"type": "sse", "url": f"{url}/sse", "headers": HEADERS},
            locked={"url": f"{url}/mcp?key=in-the-address"},
        )
        assert "The MCP server locked was skipped: it answered with status 401." in toolbox.failures
        shared = tools_of(dogeared.runtime, Visitor("a-stranger"))
        assert not shared["add"].approval
        assert "old_add" not in shared
        assert (await dogeared.tool("add", a=2, b=3)).text == "5"
        assert (await dogeared.tool("old_add", a=2, b=4)).text == "6"

    with http_server(port):  # restarted, so it knows neither session
        assert (await dogeared.tool("add", a=2, b=5)).text == "7"
        assert (await dogeared.tool("old_add", a=2, b=6)).text == "8"
        assert "MCP server new failed" in (await dogeared.tool("die")).text
        assert "cannot be reached" in (await dogeared.tool("add", a=1, b=1)).text


async def test_dead_servers_are_named_and_skipped(dogeared, connect, service_down):
    python = {"command": sys.executable}
    toolbox = await connect(
        missing={"command": "no-such-program"},
        crashing=python | {"args": ["-c", "raise SystemExit('Set NOTES_DIR first')"]},
        silent=python | {"args": ["-c", "import time; time.sleep(60)"], "connect_seconds": 0.3},
        down={"url": service_down.url},
        keyless={"url": service_down.url, "headers": {"Authorization": "${NO_SUCH_VARIABLE}"}},
        unwanted={"command": "no-such-program", "disabled": True},
    )
    reasons = dict(re.findall(r"server (\w+) was skipped: (.*)", "\n".join(toolbox.failures)))
    assert reasons == {
        "missing": "no-such-program cannot be started (No such file or directory).",
        "crashing": "it has stopped (Set NOTES_DIR first).",
        "silent": "it did not answer within 0.3 seconds.",
        "down": "it answered with status 503.",
        "keyless": "NO_SUCH_VARIABLE is not set.",
    }
    await dogeared.restart()
    assert not children("time.sleep")


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (None, "Cannot read DOGEARED_MCP_CONFIG"),
        ('{"mcpServers": {},}', "is not valid JSON.*line 1"),
        ("[]", "must hold a JSON object"),
        ('{"notes": {"command": "x"}}', "mcpServers: Field required"),
        ('{"mcpServers": {"notes": {}}}', 'notes: a server needs either "command" or "url"'),
        ('{"mcpServers": {"notes": {"command": "x", "args": "y"}}}', "notes.args: .* valid list"),
    ],
)
def test_a_bad_file_gets_a_sentence(tmp_path, content, complaint):
    if content:
        (tmp_path / "mcp.json").write_text(content)
    with pytest.raises(Problem, match=complaint):
        config.read(tmp_path / "mcp.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_another_client_or_windows(tmp_path, encoding):
    text = '{"servers": {"café": {"command": "x", "args": [80], "autoApprove": ["all"]}}}'
    (tmp_path / "mcp.json").write_text(text, encoding=encoding)
    entry = config.read(tmp_path / "mcp.json")["café"]
    assert (entry.args, entry.approval, entry.owner_only) == (["80"], True, True)


@given(st.text(), st.lists(st.text() | st.sampled_from(["print", "import", "a" * 99]), max_size=5))
def test_names_are_safe_and_unique(server, tools):
    taken = {"web_search"}
    for tool in tools * 2:
        name = safe_name(server, tool, taken)
        assert re.fullmatch(r"[A-Za-z]\w{0,63}", name, re.ASCII)
        assert name not in taken | {"print", "import"}
        taken.add(name)
