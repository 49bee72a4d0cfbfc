"""Public mode: identity, isolation, caps and the API."""

import io
import json
import re
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from playwright.sync_api import expect

from tests.fakes.http import Response, Server
from tests.fakes.model import Say, call
from tests.page.acts import ask, open_view, press, send
from tests.served import ROOT, Client, Served

KEY = "sk-the-hosts-own-key"
SETTINGS = {
    "OPENAI_API_KEY": KEY,
    "DOGEARED_TURNS_PER_VISITOR": 3,
    "DOGEARED_TURNS_PER_ADDRESS": 1000,
    "DOGEARED_TURNS_PER_DAY": 1000,
    "DOGEARED_VISITOR_UPLOAD_MB": 2,
    "DOGEARED_STORAGE_MB_PER_VISITOR": 3,
    "DOGEARED_LOG_LEVEL": "info",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory, shared_model, web):
    folder = tmp_path_factory.mktemp("site")
    with Served(folder, shared_model, "--public", **SETTINGS, **web.settings) as site:
        yield site


def ask_api(site, *data, **headers):
    """The last event of /ask: its kind and its data."""
    address = f"{site.url}/gradio_api/call/ask"
    event = requests.post(address, json={"data": list(data)}, headers=headers).json()["event_id"]
    return re.findall(r"event: (\w+)\ndata: (.*)", requests.get(f"{address}/{event}").text)[-1]


@pytest.mark.browser
def test_each_browser_is_its_own_visitor(site, visit, model):
    first, second = visit(site.url), visit(site.url)
    model.will(call("add_book", title="Zanzibar Nights"), "Added.")
    ask(first, "The word is xylophone")
    expect(first.locator("#allowance")).to_contain_text("2 left")
    second.goto(first.url)
    expect(second.locator("#toast")).to_contain_text("no such conversation")
    ask(second, "What is the word?")
    open_view(second, "Shelf")
    assert not re.search("xylophone|Zanzibar", second.content() + json.dumps(model.bodies[-1]))
    first.reload()
    expect(first.locator("#transcript")).to_contain_text("xylophone")


@pytest.mark.browser
def test_the_page_works_in_another_sites_frame(site, visit, model):
    with Server(lambda request: f'<iframe src="{site.url}" width=900 height=700></iframe>') as host:
        page = visit(host.url.replace("127.0.0.1", "localhost"), ready="iframe")
        frame = page.frames[1]
        frame.wait_for_selector("#welcome h2")
        ask(frame, "Remember me")
        page.reload()
        expect(page.frame_locator("iframe").locator("#transcript")).to_contain_text("Remember me")


@pytest.mark.browser
def test_the_owner_enters_by_link_and_can_pause(site, visit, model):
    owner, visitor = visit(f"{site.url}/#owner={site.owner_token}"), visit(site.url)
    assert "owner" not in owner.url
    expect(visitor.get_by_role("button", name="Usage")).to_have_count(0)
    ask(visitor, "Hello")
    expect(open_view(owner, "Usage").locator(".chart")).to_have_count(2)
    press(owner, "Pause")
    expect(owner.get_by_role("button", name="Resume")).to_be_visible()
    send(visitor, "Hello again")
    expect(visitor.locator("#transcript")).to_contain_text("paused")
    press(owner, "Resume")
    expect(owner.get_by_role("button", name="Pause")).to_be_visible()
    press(visitor.locator(".refusal"), "Retry")
    expect(visitor.locator(".turn[data-done]")).to_have_count(2)


@pytest.mark.browser
def test_a_made_up_owner_link_gives_its_author_nothing(site, visit, model):
    token = "known-to-the-links-author"
    ask(visit(f"{site.url}/#owner={token}"), "My secret")
    assert "My secret" not in Client(site.url, token).get("start").text


def test_a_pause_stops_only_what_costs_money_or_reaches_outside(site, model):
    owner, visitor = Client(site.url, site.owner_token), Client(site.url)
    owner.post("pause", data={"paused": True})
    try:
        allowed = [
            visitor.get("data"),
            visitor.get("panels/show_shelf"),
            visitor.post("settings", data={"instructions": "Use metric"}),
            visitor.tool("add_book", title="Emma"),
            visitor.tool("export_books"),
        ]
        stopped = [
            visitor.post("send", json={"text": "Hello"}),
            visitor.tool("web_search", queries=["honey"]),
            visitor.tool("get_dog_fact"),
            visitor.tool("find_covers", keys=[]),
        ]
    finally:
        owner.post("pause", data={"paused": False})
    assert [reply.status_code for reply in allowed + stopped] == [200] * 5 + [429] * 4


def test_half_an_emoji_is_only_odd_text(site, model):
    client, half = Client(site.url, **{"X-Dogeared-Zone": "__init__/x"}), "\ud83d"
    assert client.turns(client.ask(f"Hi {half}"))[0]["question"] == "Hi ?"
    for field in ({"conversation": half}, {"assistant": half}, {"attachments": [half]}):
        assert client.post("send", json={"text": "Hi", **field}).status_code in (400, 404)


def test_no_handler_serves_another_visitors_things(site, model):
    ann, bob = Client(site.url), Client(site.url)
    file = ann.post("upload?name=a.txt", data=b"Secret text.").json()["id"]
    change = re.search(r"undo-(\w+)", ann.tool("add_book", title="Emma").text)[1]
    model.will(Say("Still going", stall=True))
    frames = ann.begin("Hello", attachments=[file])
    first = next(frames)
    path = f"conversations/{first['conversation']}"
    attempts = [
        *(
            bob.get(path + rest)
            for rest in ("", "/follow", "/options", "/export.md", "/export.json")
        ),
        *(bob.post(path + rest) for rest in ("/stop", "/delete", "/suggestions")),
        bob.post(f"{path}/rename", data={"title": "Mine"}),
        bob.post(f"{path}/approvals/{'x' * 16}", json={"yes": True}),
        bob.post("send", json={"text": "Hi", "conversation": first["conversation"]}),
        bob.post("send", json={"conversation": first["conversation"], "replacing": first["turn"]}),
        bob.post("send", json={"text": "Hi", "attachments": [file]}),
        bob.get(f"files/{file}"),
        bob.get(f"{path}/attachment?name=a.txt"),
        bob.post("undo", data={"change": change}),
        bob.get("usage"),
        bob.post("pause", data={"paused": True}),
        bob.post("model", data={"action": "save", "provider": "embedded"}),
        bob.get("picture", params={"url": site.url, "signature": "guess"}),
        Client(site.url, token="owner").get("start"),
    ]
    assert [attempt.url for attempt in attempts if attempt.status_code not in (400, 401, 404)] == []
    assert not model.hung_up.is_set()
    assert ann.post(f"{path}/stop").ok and ann.get(f"files/{file}").content == b"Secret text."


def test_a_visitor_cannot_name_a_path_or_read_the_owners_intranet(site, web):
    page = web.page("/intranet", "Salaries are listed here.")
    owner, visitor = Client(site.url, site.owner_token), Client(site.url)
    assert "Salaries" in owner.tool("extract_content", url=page.url).text
    assert "Salaries" not in visitor.tool("extract_content", url=page.url).text
    assert "No file called" in visitor.tool("read_attachment", file=str(ROOT / "LICENSE")).text


@pytest.mark.parametrize(
    "path",
    [
        "gradio_api/file={web}/x",
        "gradio_api/proxy={web}/x",
        "gradio_api/upload",
        "monitoring/summary",
        "gradio_api/run/ask",
    ],
)
def test_gradios_other_routes_are_shut(site, web, path):
    for method in ("GET", "POST"):
        assert requests.request(method, f"{site.url}/{path.format(web=web.url)}").status_code == 404


def test_an_echoed_key_appears_nowhere(site, model):
    model.fallback = Response({"error": {"message": f"Incorrect API key provided: {KEY}"}}, 401)
    client = Client(site.url)
    conversation = client.ask("Hello")
    assert client.turns(conversation)[0]["error"]
    seen = [
        client.get(path).text for path in (f"conversations/{conversation}", "start", "settings")
    ]
    seen += [requests.get(f"{site.url}/config").text, site.output, ask_api(site, "Hello")[1]]
    seen += [path.read_text("latin-1") for path in (site.folder / "data").iterdir()]
    assert KEY not in "".join(seen)


def test_sizes_are_capped(site):
    client, megabyte = Client(site.url), b"x" * 2**20
    assert "limit is 8,000" in client.post("send", json={"text": "x" * 8001}).text
    assert client.post("upload?name=a", data=megabyte * 2 + b"x").status_code == 413
    assert client.post("upload?name=a", data=iter([megabyte, megabyte, b"x"])).status_code == 413
    with ThreadPoolExecutor(8) as pool:
        replies = list(
            pool.map(lambda _: client.post("upload?name=a", data=megabyte * 2), range(8))
        )
    assert sum("storage limit" in reply.text for reply in replies) == 7


def test_a_visitor_downloads_and_deletes_their_data(site, model):
    client = Client(site.url)
    client.tool("add_book", title="Emma")
    file = client.post("upload?name=../a.txt", data=b"Some text.").json()["id"]
    conversation = client.ask("Read this", attachments=[file])
    archive = zipfile.ZipFile(io.BytesIO(client.get("data").content))
    assert b"Emma" in archive.read("records.json")
    assert b"Read this" in archive.read(f"conversations/{conversation}.json")
    assert archive.read(f"files/{file}-a.txt") == b"Some text."
    client.post("data/delete")
    assert len(zipfile.ZipFile(io.BytesIO(client.get("data").content)).namelist()) == 2
    assert "Emma" not in client.tool("list_books").text and "2 left" in client.get("standing").text


@pytest.mark.parametrize("language", ["python", "sh"])
def test_the_api_examples_in_the_docs(site, model, web, language):
    web.default = [web.page("/honey", "Sealed honey does not spoil.", title="Honey")]

    def answer(body):
        if body["messages"][-1]["role"] == "user":
            return call("web_search", queries=["honey"])
        return f"Answer {sum(message['role'] == 'user' for message in body['messages'])}."

    model.fallback = answer
    [code] = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/api.md").read_text(), re.DOTALL)
    command = [sys.executable if language == "python" else "sh", "-c"]
    code = code.replace("http://127.0.0.1:7860", site.url)
    output = subprocess.run([*command, code], capture_output=True, text=True, check=True).stdout
    assert "Answer 1." in output and "Answer 2." in output and "[1] Honey" in output


def test_a_hundred_visitors_at_once_get_their_own_answers_and_no_more(site, model):
    model.fallback = lambda body: Say(f"You said {body['messages'][-1]['content']}", wait=0.2)

    def visit(number):
        client, conversation = Client(site.url), None
        for _ in range(3):
            conversation = client.ask(
                f"word-{number}.", conversation=conversation, assistant="chat"
            )
        assert client.post("send", json={"text": "One more"}).status_code == 429
        return {turn["answer"] for turn in client.turns(conversation)}

    with ThreadPoolExecutor(100) as pool:
        assert list(pool.map(visit, range(100))) == [{f"You said word-{n}."} for n in range(100)]
    assert len(model.bodies) == 300
    assert all(len(set(re.findall(r"word-\d+", json.dumps(body)))) == 1 for body in model.bodies)


def test_caps_hold_through_the_api_and_a_restart(site, model):
    client = Client(site.url)
    conversation = client.ask("One")
    assert ask_api(site, "Two", "", conversation, **client.headers)[0] == "complete"
    client.ask("Three", conversation=conversation)
    kind, said = ask_api(site, "Four", **client.headers)
    assert kind == "error" and "resets at 00:00 UTC" in said
    owner_token = site.owner_token
    site.env["DOGEARED_TURNS_PER_DAY"] = "3"
    site.restart()
    assert "your daily limit" in client.post("send", json={"text": "Four"}).text
    assert "this site's daily limit" in Client(site.url).post("send", json={"text": "New"}).text
    assert len(model.bodies) == len(client.turns(conversation)) == 3
    assert Client(site.url, owner_token).ask("The owner is not capped")
