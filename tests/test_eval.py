from argparse import Namespace
from typing import Literal

import pytest

from agent import evaluation, tool
from agent.errors import Problem
from agent.evaluation import Case
from agent.events import Done, ToolStarted
from agent.settings import ROOT, Settings
from tests.fakes.http import Response
from tests.fakes.model import call
from ui.terminal import evaluate

CASES = """
results: {web_search: It was built in 1871.}
cases:
  - name: adds
    given: [{add_book: {title: Emma}}]
    messages: [Hello, Add Dune]
    calls: [{add_book: {title: dune}}]
  - name: searches
    messages: ["When?"]
    calls: [{web_search: }]
    says: [1871]
"""


@pytest.fixture
def run(tmp_path):
    async def run(text, only=None):
        (file := tmp_path / "cases.yaml").write_text(text)
        return await evaluate.main(Settings(), Namespace(file=str(file), only=only))

    return run


async def test_a_pass_touches_no_shelf_conversation_or_service(run, model, dogeared, capsys):
    await dogeared.tool("add_book", title="Beloved")
    model.will("Hi.", call("add_book", title="Dune"), "Added.")
    model.will(call("web_search", queries=["when"]), lambda body: body["messages"][-1]["content"])
    assert await run(CASES) == 0
    printed = capsys.readouterr()
    assert "2 of 2 passed with scripted" in printed.out and "2/2 searches" in printed.err
    assert "Emma" in model.prompt(0) and "Beloved" not in model.prompt(0)
    assert "Emma" not in model.prompt(-1)
    assert [book["title"] for book in (await dogeared.tool("list_books")).data["books"]] == [
        "Beloved"
    ]
    with dogeared.runtime.store.database.read() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM conversations").scalar() == 0


def test_a_failure_says_what_was_wrong_and_fails_the_command(cli, model, tmp_path):
    (tmp_path / "cases.yaml").write_text(CASES)
    model.will(call("list_books"), "No idea.")
    done = cli("eval", "cases.yaml", "--only", "SEARCH")
    assert done.returncode == 1
    for text in ("did not call web_search", "called list_books", "did not say “1871”", "0 of 1"):
        assert text in done.stdout


async def test_a_model_that_cannot_answer_ends_the_run_early(run, model):
    model.fallback = Response({"error": {"message": "Bad key"}}, 401)
    with pytest.raises(Problem, match="key"):
        await run("cases:\n" + "  - {messages: [Hi], calls: []}\n" * 10)
    assert len(model.bodies) == 3


@pytest.mark.parametrize(
    ("case", "complaint"),
    [
        ("{messages: [Hi]}", "expects nothing"),
        ("{messages: [Hi], call: []}", r"cases\.1\.call"),
        ("{messages: [Hi], calls: [{add_buk: }]}", "unknown tool, add_buk"),
        ("{messages: [Hi], calls: [{add_book: {name: x}}]}", "no argument name"),
        ("{messages: [Hi], calls: [], assistant: nobody}", "no assistant called nobody"),
        ("{messages: [Hi", "not valid YAML"),
    ],
)
async def test_a_wrong_file_is_named_before_the_model_is_asked(run, model, case, complaint):
    with pytest.raises(Problem, match=complaint):
        await run(f"cases:\n  - {{messages: [Hi], calls: []}}\n  - {case}")
    assert model.bodies == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_and_type_them(tmp_path, encoding):
    text = "cases:\r\n  - {messages: Café, says: 14:30, never_says: [no]}\r\n"
    (file := tmp_path / "cases.yaml").write_bytes(text.encode(encoding))
    [case] = evaluation.read_cases(file)
    assert (case.messages, case.says, case.never_says) == (["Café"], ["14:30"], ["no"])


@pytest.mark.parametrize(
    ("wanted", "right"),
    [
        ({"title": "DUNE", "rating": "5"}, True),
        ({"title": "emma|dune", "author": "null", "tags": ["b", "a"]}, True),
        ({"status": "read|to-read"}, True),
        ({"status": "read"}, False),
        ({"rating": "4"}, False),
        ({"title": "null"}, False),
        ({"author": "Herbert"}, False),
        ({"tags": ["a", "c"]}, False),
    ],
)
def test_arguments_are_matched(wanted, right):
    @tool
    def t(title, author, rating, tags, status: Literal["read", "to-read"]): ...

    arguments = '{"title":"Dune","rating":5.0,"tags":["a","b"],"status":"to-read"}'
    steps = [
        ToolStarted(id="1", name="t", arguments=arguments),
        ToolStarted(id="2", name="run_python", arguments='{"code": "final_answer(1)"}'),
    ]
    case, done = Case(messages=["x"], calls=[{"t": wanted}]), Done(conversation="", answer="")
    assert (evaluation.judge(case, steps, done, {"t": t}) == []) is right


def test_the_shipped_cases_name_only_what_exists(dogeared):
    files = [ROOT / "evals.yaml", *(ROOT / "benchmarks/small_model_cases").glob("*.yaml")]
    cases = [case for file in files for case in evaluation.read_cases(file)]
    assert len(cases) > 100
    for case in cases:
        evaluation.check(dogeared.runtime, case)
