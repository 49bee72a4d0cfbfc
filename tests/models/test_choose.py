"""Which model answers, and which key goes where."""

import stat
import subprocess
import sys

import pytest

from agent.errors import Problem
from agent.models.choose import (
    VISITOR_PROVIDERS,
    Choice,
    Service,
    build,
    choose_model,
    save_choice,
    saved_choice,
    visitor_model,
)
from agent.settings import ROOT, Settings
from tests.fakes.http import Response
from tests.fakes.model import ScriptedModel
from tests.fakes.streams import refusal

HOSTS_SECRETS = {
    "OPENAI_API_KEY": "host-openai",
    "OPENAI_ADMIN_KEY": "host-admin",
    "OPENAI_ORG_ID": "host-organization",
    "OPENAI_PROJECT_ID": "host-project",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway: host-gateway\nAuthorization: Bearer host-custom",
    "HF_TOKEN": "host-hub",
}


@pytest.fixture
def settings(monkeypatch):
    def make(**environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        return Settings()

    return make


def sent(server):
    return str(server.requests[-1].headers)


# These models are only looked at, never started.
@pytest.mark.parametrize(
    ("variables", "kind", "label"),
    [
        ({}, "Embedded", ""),
        ({"HF_TOKEN": "t"}, "Embedded", ""),
        ({"OPENAI_API_KEY": "k", "DOGEARED_PROVIDER": "embedded"}, "Embedded", ""),
        ({"OPENAI_API_KEY": "k"}, "Responses", "gpt-6-luna (OpenAI)"),
        ({"OPENAI_API_KEY": "k", "HF_TOKEN": "t", "SPACE_ID": "a/b"}, "Responses", "OpenAI"),
        ({"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": "https://api.openai.com/v1/"}, "Responses", ""),
        ({"OPENAI_API_KEY": "k", "DOGEARED_OPENAI_API": "completions"}, "Completions", "OpenAI"),
        ({"HF_TOKEN": "t", "SPACE_ID": "a/b"}, "Completions", "gpt-oss-120b (Hugging Face)"),
        ({"HF_TOKEN": "t", "DOGEARED_PROVIDER": "huggingface"}, "Completions", "Hugging Face"),
        (
            {"OPENAI_BASE_URL": "http://me:secret@localhost:11434/v1", "DOGEARED_MODEL": "m"},
            "Completions",
            "m (localhost:11434)",
        ),
    ],
)
def test_the_environment_decides(settings, variables, kind, label):
    model = choose_model(settings(**{"OPENAI_BASE_URL": ""} | variables))
    assert type(model).__name__ == kind and label in model.label


@pytest.mark.parametrize(
    ("variables", "advice"),
    [
        ({"DOGEARED_PROVIDER": "openai", "OPENAI_BASE_URL": ""}, "set OPENAI_API_KEY"),
        ({"DOGEARED_PROVIDER": "huggingface", "OPENAI_API_KEY": "k"}, "set HF_TOKEN"),
        ({"OPENAI_BASE_URL": "localhost:11434"}, "OPENAI_BASE_URL"),
        ({"OPENAI_BASE_URL": "http://localhost:port"}, "OPENAI_BASE_URL"),
        ({"OPENAI_API_KEY": "“sk-pasted”"}, "check OPENAI_API_KEY"),
        ({"DOGEARED_OPENAI_API": "other"}, "DOGEARED_OPENAI_API"),
    ],
)
async def test_a_faulty_set_up_says_what_to_set(connect, variables, advice):
    caller = connect(**variables)
    assert advice in caller.model.status
    with pytest.raises(Problem, match=advice):
        await caller.ask()


def test_choosing_does_not_import_the_sdk():
    code = (
        "import sys; from agent.models.choose import *; choose_model(Settings());"
        "sys.exit('openai' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


class Listing(ScriptedModel):
    listing = None

    def handle(self, request):
        return self.listing if request.method == "GET" else super().handle(request)


@pytest.mark.parametrize(
    ("listing", "name"),
    [
        ({"data": [{"id": "nomic-embed-text"}, {"id": "qwen"}, {"id": "llama"}]}, "qwen"),
        (Response("Not found", 404), "default"),
    ],
)
async def test_with_no_name_the_server_is_asked_once(connect, listing, name):
    with Listing() as server:
        server.listing = listing
        caller = connect(OPENAI_BASE_URL=f"{server.url}/v1/chat/completions")
        caller.model.start()
        await caller.ask()
        await caller.ask()
    assert [request.path for request in server.requests].count("/v1/models") == 1
    assert server.bodies[0]["model"] == name and caller.model.label.startswith(f"{name} (")
    assert "Authorization" not in sent(server)


@pytest.mark.parametrize("models", [[], None])
async def test_a_server_with_no_model(connect, models):
    with Listing() as server:
        server.listing = {"object": "list", "data": models}
        with pytest.raises(Problem, match="no chat model"):
            await connect(OPENAI_BASE_URL=server.url).ask()


async def test_the_environments_server_gets_its_key_and_headers(model, connect):
    await connect(**HOSTS_SECRETS).ask()
    assert "Bearer host-openai" in sent(model) and "host-gateway" in sent(model)
    assert "host-hub" not in sent(model)


async def test_the_router_gets_the_hub_token_alone(model, connect):
    router = {"DOGEARED_PROVIDER": "huggingface", "DOGEARED_HF_ROUTER_URL": model.url}
    await connect(**HOSTS_SECRETS, **router).ask()
    assert "Bearer host-hub" in sent(model) and sent(model).count("host-") == 1


async def test_a_server_chosen_on_the_page_gets_nothing_of_the_environments(settings, connect):
    with ScriptedModel() as other:
        choice = Choice(provider="openai", base_url=other.url)
        await connect(build(settings(**HOSTS_SECRETS), choice)).ask()
    assert "host-" not in sent(other)


def test_the_key_of_a_compatible_server_is_not_used_for_openai(settings):
    assert "needs a key" in build(settings(**HOSTS_SECRETS), Choice(provider="openai")).status


async def test_a_visitors_key_goes_alone_and_is_not_kept(model, settings, connect, monkeypatch):
    monkeypatch.setitem(VISITOR_PROVIDERS, "groq", Service("Groq", model.url, "small"))
    host = settings(**HOSTS_SECRETS)
    caller = connect(visitor_model(host, "groq", " gsk_Visit0rKey\n"))
    reply = await caller.ask()
    assert "Bearer gsk_Visit0rKey" in sent(model) and "host-" not in sent(model)

    await caller.model.close()  # as after each turn
    model.will(refusal("Bad gsk_Visit0rKey"), refusal("No.", 401))
    with pytest.raises(Problem) as raised:
        await caller.ask()
    assert "Visit0r" not in f"{raised.value} {reply} {caller.model.label}"
    with pytest.raises(Problem, match="the key that you entered"):
        await caller.ask()


@pytest.mark.parametrize(("provider", "key"), [("other", "k"), ("groq", " "), ("groq", "a\nb")])
def test_a_visitor_needs_a_listed_provider_and_a_key(settings, provider, key):
    with pytest.raises(Problem):
        visitor_model(settings(**HOSTS_SECRETS), provider, key)


async def test_a_saved_choice_wins_until_it_is_removed(model, settings, connect):
    with ScriptedModel() as other:
        choice = Choice(provider="openai", model="mine", base_url=other.url, key="my-key")
        save_choice(settings(), choice)
        assert saved_choice(settings()) == choice
        await connect().ask()
    assert "Bearer my-key" in sent(other) and not model.requests
    (file,) = settings().data_dir.iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    file.write_text("{")
    assert "choose again" in connect().model.status
    save_choice(settings(), None)
    assert saved_choice(settings()) is None
    assert (await connect().ask()).text == model.fallback
