import json
import subprocess
import sys

import pytest

from agent.settings import ROOT
from tests.fakes.http import Response
from tests.fakes.model import Say, call
from tests.fakes.web import Web


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


def test_ask_streams_json_and_continues_a_conversation(cli, model, monkeypatch):
    with Web() as web:
        web.use(monkeypatch.setenv)
        page = web.page("/laptop", "The battery lasts 10 hours on one charge.", title="Laptop")
        answer = "The battery lasts 10 hours [1]. The battery lasts 20 hours [1]. It is red [7]."
        model.will(call("web_search", queries=["battery"]), Say(answer, reasoning="Hmm, private"))
        *events, done = lines(cli("ask", "How long does the battery last?", "--json").stdout)
    assert "".join(e["text"] for e in events if e["type"] == "text") == done["answer"] == answer
    assert (done["type"], done["error"]) == ("done", None)
    assert [(s["n"], s["url"], s["status"]) for s in done["sources"]] == [(1, page.url, "read")]
    assert [citation["found"] for citation in done["citations"]] == [True, False, False]

    model.will("As I said, the battery lasts 10 hours [1].")
    again = cli("ask", "Again?", "--conversation", done["conversation"])
    assert again.stdout.startswith("As I said") and f"[1] Laptop {page.url}" in again.stdout
    assert "not found" not in again.stdout and "How long" in model.prompt()


def test_a_failed_turn_is_one_sentence_and_a_failing_status(cli, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret-key")
    model.fallback = Response({"error": {"message": "Bad key sk-very-secret-key"}}, 401)
    failed = cli("ask", "Hello", "--json")
    assert failed.returncode and lines(failed.stdout)[-1]["error"] == failed.stderr.strip()
    assert "very-secret" not in failed.stdout + failed.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", "Hi", "--assistant", "nobody"], "no assistant called nobody"),
        (["ask", "Hi", "--conversation", "nothing"], "no such conversation"),
        (["ask", " "], "empty"),
        (["tool", "nothing"], "no tool called nothing"),
        (["tool", "add_book", "{"], "not valid JSON"),
        (["--port", "x"], "--port"),
    ],
)
def test_mistakes_get_one_sentence(cli, arguments, cause):
    failed = cli(*arguments)
    assert failed.returncode and cause in failed.stderr and failed.stderr.count("\n") == 1


def test_chat_keeps_its_history_and_prints_no_control_codes(cli, model):
    model.will("Hello, \x1b[2JAda.", "You are Ada.")
    talked = cli("chat", "--assistant", "chat", stdin="I am Ada\n\nWho am I?\nexit\nUnsent\n")
    assert talked.stdout == "Hello, [2JAda.\nYou are Ada.\n"
    assert "I am Ada" in model.prompt() and len(model.bodies) == 2


def test_tool_lines_go_on_after_a_failure(cli):
    ran = cli("tool", "add_book", "-", stdin='{"title": "Emma"}\nnonsense\n{"title": "Dune"}\n')
    assert [line["ok"] for line in lines(ran.stdout)] == [True, False, True]
    assert lines(cli("tool", "list_books", "-", stdin="{}").stdout)[0]["data"]["total"] == 2


NOISY = """
import subprocess, sys
from agent import tool

print("noise on import")

@tool
def noisy() -> str:
    print("noise from print")
    subprocess.run([sys.executable, "-c", "print('noise from a child')"])
    return "Quiet."
"""


def test_what_a_tool_prints_goes_to_stderr(cli, model, tmp_path, monkeypatch):
    (tmp_path / "noisy.py").write_text(NOISY)
    monkeypatch.setenv("DOGEARED_TOOLS_DIR", str(tmp_path))
    model.will(call("noisy"), "Done.")
    for ran in (cli("ask", "Go", "--json"), cli("tool", "noisy", "-", stdin="{}")):
        assert lines(ran.stdout) and ran.stderr.count("noise") == 3


def test_a_reader_that_leaves_early_causes_no_traceback():
    command = [sys.executable, ROOT / "app.py", "tool"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as listing:
        listing.stdout.close()
        assert listing.stderr.read() == b""


def test_the_list_names_a_broken_file(cli, tmp_path, monkeypatch):
    (tmp_path / "broken.py").write_text("def oops(:")
    (tmp_path / ".env").write_text(f"DOGEARED_TOOLS_DIR={tmp_path}")
    listed = cli("tool").stdout
    assert "web_search" in listed and "broken.py was skipped" in listed


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["tool", "get_current_time_in_timezone"], ["gradio", "openai", "sqlalchemy", "requests"]),
        (["ask", "Hello"], ["gradio"]),
    ],
)
def test_commands_import_only_what_they_need(model, arguments, unwanted):
    command = [sys.executable, "-X", "importtime", ROOT / "app.py", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    names = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "pydantic" in names and names.isdisjoint(unwanted)


def test_logs_are_json_without_the_message(cli, model, monkeypatch):
    monkeypatch.setenv("DOGEARED_LOG_LEVEL", "info")
    model.will(call("add_book", title="A Private Title"), "Added.")
    logged = cli("ask", "My private words").stderr
    assert {"tool ran", "turn ended"} <= {line["event"] for line in lines(logged)}
    assert "rivate" not in logged


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_real_terminal_gets_markdown_and_steps(model):
    model.will(call("get_current_time_in_timezone", timezone="Oslo"), "It is **late**.")
    spawn = "import pty, sys; pty.spawn(sys.argv[1:])"
    command = [sys.executable, "-c", spawn, sys.executable, ROOT / "app.py", "ask", "Time?"]
    shown = subprocess.run(command, input="", capture_output=True, text=True).stdout
    assert "✓" in shown and "late" in shown and "**" not in shown.rpartition("It is")[2]
