"""Local mode's refusals, a full disk, and a shared site with a passcode."""

import sys

import psutil
import pytest
import requests
from playwright.sync_api import expect

from tests.fakes.model import Say, ScriptedModel
from tests.page.acts import ask, open_view, press
from tests.served import ROOT, Client, Served, until

# The tunnel's service and one provider are moved to loopback.
WITH_STAND_INS = """
import dataclasses, os, sys
sys.path.insert(0, {root!r})
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
from gradio import networking
from agent.models.choose import VISITOR_PROVIDERS as providers
networking.GRADIO_API_SERVER = {tunnel!r}
providers["openrouter"] = dataclasses.replace(providers["openrouter"], address={provider!r})
import app
app.main()
"""


@pytest.fixture(scope="module")
def local(tmp_path_factory, shared_model):
    with Served(tmp_path_factory.mktemp("local"), shared_model) as site:
        yield site


@pytest.fixture(scope="module")
def provider():
    with ScriptedModel() as provider:
        yield provider


@pytest.fixture(scope="module")
def shared(tmp_path_factory, shared_model, service_down, provider):
    code = WITH_STAND_INS.format(root=str(ROOT), tunnel=service_down.url, provider=provider.url)
    settings = {"DOGEARED_PASSCODE": "opèn sesame", "DOGEARED_TURNS_PER_ADDRESS": 1}
    folder, command = tmp_path_factory.mktemp("shared"), [sys.executable, "-c", code]
    with Served(folder, shared_model, "--share", command=command, **settings) as site:
        yield site


def admitted(site, address):
    headers = {"X-Dogeared-Passcode": "op%C3%A8n%20sesame", "X-Forwarded-For": address}
    return Client(site.url, **headers)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"X-Forwarded-For": "203.0.113.9"},
        {"Forwarded": "for=203.0.113.9"},
    ],
)
def test_local_mode_refuses_foreign_requests(local, headers):
    for path in ("", "config", "app/start"):
        assert requests.get(f"{local.url}/{path}").ok
        refused = requests.get(f"{local.url}/{path}", headers=headers)
        assert refused.status_code == 403 and "--public" in refused.text


def test_local_mode_listens_on_loopback_only(local):
    listening = [c for c in psutil.Process(local.process.pid).net_connections() if not c.raddr]
    assert [connection.laddr.ip for connection in listening] == ["127.0.0.1"]


def test_the_terminal_and_the_page_share_conversations(local, model, cli, monkeypatch):
    conversation = Client(local.url).ask("From the page")
    for name in ("DOGEARED_DATA_DIR", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, local.env[name])
    cli("ask", "From the terminal", "--conversation", conversation)
    asked = [turn["question"] for turn in Client(local.url).turns(conversation)]
    assert asked == ["From the page", "From the terminal"]


@pytest.mark.skipif(sys.platform != "linux", reason="limits a running process's file size")
def test_a_full_disk_is_named_and_nothing_is_lost(local, model):
    client, server = Client(local.url), psutil.Process(local.process.pid)
    model.will(Say("A whole answer.", wait=0.5))
    frames = client.begin("Before")
    conversation = next(frames)["conversation"]
    unlimited = server.rlimit(psutil.RLIMIT_FSIZE)
    server.rlimit(psutil.RLIMIT_FSIZE, (0, unlimited[1]))
    try:
        assert "disk is full" in str(list(frames))
        refused = client.post("send", json={"text": "During"})
        assert refused.status_code == 503 and "disk is full" in refused.text
    finally:
        server.rlimit(psutil.RLIMIT_FSIZE, unlimited)
    client.ask("After", conversation=conversation)
    answers = [turn["answer"] for turn in client.turns(conversation)]
    assert answers == ["A whole answer.", "Hello from the model."]


def test_without_a_tunnel_the_local_address_works(shared):
    until(lambda: "No public link could be made" in shared.output)
    assert "Gradio API Server" in shared.output and requests.get(f"{shared.url}/health").ok


def test_a_new_token_does_not_lift_the_cap_of_an_address(shared, model):
    admitted(shared, "203.0.113.1").ask("One")
    forged = admitted(shared, "198.51.100.7, 203.0.113.1")
    assert "network's daily limit" in forged.post("send", json={"text": "Two"}).text
    admitted(shared, "203.0.113.2").ask("Another household")


def test_a_passcode_cannot_be_guessed_at_leisure(shared):
    guesser = Client(shared.url, **{"X-Dogeared-Passcode": "no", "X-Forwarded-For": "203.0.113.3"})
    assert [guesser.get("start").status_code for _ in range(51)] == [401] * 50 + [429]
    assert admitted(shared, "203.0.113.3").get("start").status_code == 429


@pytest.mark.browser
def test_a_visitor_gives_the_passcode_and_their_own_key(shared, visit, model, provider):
    page = visit(shared.url, ready="#dialog[open]")
    page.get_by_label("needs a passcode").fill("wrong")
    press(page, "Enter")
    page.get_by_label("is not right").fill("opèn sesame")
    press(page, "Enter")
    settings = open_view(page, "Settings")
    settings.get_by_label("Provider").select_option("openrouter")
    settings.locator("[name=key]").fill("sk-the-visitors-key")
    press(settings, "Use this key")
    expect(page.locator("#model")).to_contain_text("OpenRouter")
    for question in ("One", "Two, past the cap"):
        expect(ask(page, question)).to_contain_text("Hello from the model.")
    assert not model.bodies
    assert provider.requests[-1].headers["Authorization"] == "Bearer sk-the-visitors-key"
    stored = [path.read_text("latin-1") for path in (shared.folder / "data").iterdir()]
    assert "visitors-key" not in "".join([*stored, shared.output])


def test_only_the_owner_reads_why_the_model_failed_to_load(tmp_path):
    secret = "the-owners-own-long-secret-0123456789"
    settings = {
        "DOGEARED_MODEL": tmp_path / "private-folder" / "missing.gguf",
        "DOGEARED_CACHE_DIR": tmp_path / "cache",
        "DOGEARED_OWNER_SECRET": secret,
    }
    with Served(tmp_path, None, "--public", **settings) as site:
        until(lambda: "private-folder" in Client(site.url, secret).get("start").text)
        seen = Client(site.url).get("start").text
    assert "model is unavailable" in seen and "private-folder" not in seen
