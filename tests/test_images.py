import base64
import io

import pytest
from huggingface_hub import constants
from huggingface_hub.inference._providers import PROVIDERS
from PIL import Image

from agent.direct import Bench
from agent.errors import Problem
from agent.events import Status, ToolFinished, only
from agent.models.choose import Choice, save_choice
from agent.models.pictures import PictureSettings, choose_painter
from agent.visitor import OWNER, Visitor
from tests.fakes.http import Response
from tests.fakes.model import call
from tests.fakes.pictures import PictureService, openai_error, png

KEY, TOKEN = "sk-test-0123456789", "hf_test0123456789"


@pytest.fixture
def pictures(monkeypatch):
    with PictureService() as server:
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        provider = PROVIDERS["hf-inference"]["text-to-image"]  # its address is fixed at import
        monkeypatch.setattr(provider, "base_url", f"{server.url}/hf-inference")
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield server


@pytest.fixture
def openai(pictures, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{pictures.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    return pictures


@pytest.fixture
def hugging_face(pictures, monkeypatch):
    monkeypatch.setenv("DOGEARED_IMAGE_PROVIDER", "huggingface")
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    return pictures


@pytest.fixture(params=["openai", "hugging_face"])
def either(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("variables", "service"),
    {
        "": None,
        "OPENAI_API_KEY=k": "openai",
        "OPENAI_API_KEY=k DOGEARED_IMAGE_PROVIDER=none": None,
        "OPENAI_API_KEY=k DOGEARED_PROVIDER=embedded": None,
        "OPENAI_API_KEY=k DOGEARED_PROVIDER=embedded DOGEARED_IMAGE_PROVIDER=openai": "openai",
        "OPENAI_API_KEY=k DOGEARED_IMAGE_PROVIDER=huggingface": None,
        "OPENAI_BASE_URL=http://localhost": None,
        "OPENAI_BASE_URL=http://localhost DOGEARED_IMAGE_PROVIDER=openai": "openai",
        "DOGEARED_IMAGE_PROVIDER=openai": None,
        "HF_TOKEN=t": None,
        "HF_TOKEN=t SPACE_ID=s": "huggingface",
        "HF_TOKEN=t SPACE_ID=s DOGEARED_PROVIDER=embedded": None,
        "HF_TOKEN=t SPACE_ID=s OPENAI_API_KEY=k": "openai",
        "HF_TOKEN=t DOGEARED_PROVIDER=huggingface OPENAI_API_KEY=k": "huggingface",
        "HF_TOKEN=t DOGEARED_IMAGE_PROVIDER=huggingface": "huggingface",
    }.items(),
)
def test_prompts_go_only_where_the_owner_chose(monkeypatch, variables, service):
    monkeypatch.delenv("OPENAI_BASE_URL")
    for variable in variables.split():
        monkeypatch.setenv(*variable.split("="))
    if service:
        assert choose_painter(PictureSettings()).service == service
    else:
        with pytest.raises(Problem, match="pictures"):
            choose_painter(PictureSettings())


async def test_pictures_follow_a_choice_made_while_running(dogeared, openai):
    for choice, drawn in [(None, 1), (Choice(provider="embedded"), 1), (None, 2)]:
        save_choice(dogeared.runtime.settings, choice)
        await dogeared.tool("generate_image", prompt="A dog")
        assert len(openai.drawings) == drawn


async def test_a_server_chosen_on_the_page_gets_only_its_own_key(dogeared, pictures, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", "private")
    address = f"{pictures.url}/v1/chat/completions"
    for key in (None, "saved"):
        save_choice(dogeared.runtime.settings, Choice(provider="openai", base_url=address, key=key))
        assert (await dogeared.tool("generate_image", prompt="A dog")).ok == bool(key)
    [request] = pictures.drawings
    assert request.path == "/v1/images/generations"
    assert request.headers["Authorization"] == "Bearer saved"
    assert "private" not in request.headers.values()


async def test_with_no_service_the_model_is_told_what_to_set(dogeared, model):
    await dogeared.ask("Draw a dog", assistant="greeter")
    assert "generate_image" not in model.offered()
    assert "set OPENAI_API_KEY, or HF_TOKEN" in model.prompt()


async def test_openai_draws(dogeared, openai):
    result = await dogeared.tool("generate_image", prompt="../A dog, in <b>Kolkata</b>")
    [view], [request] = result.views, openai.drawings
    assert view.name == "a-dog-in-b-kolkata-b.png"
    assert dogeared.runtime.store.files.get(OWNER, view.file).data == png()
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.json == {"model": "gpt-image-2.6-flare", "prompt": view.alt, "size": "1024x1024"}


async def test_another_server_is_asked_for_the_bytes(dogeared, openai, monkeypatch):
    monkeypatch.setenv("DOGEARED_IMAGE_MODEL", "local-flux")
    monkeypatch.setenv("DOGEARED_IMAGE_QUALITY", "low")
    assert (await dogeared.tool("generate_image", prompt="A dog")).ok
    sent = openai.drawings[0].json
    assert (sent["response_format"], sent["quality"]) == ("b64_json", "low")


async def test_a_greeting_with_a_picture_through_hugging_face(dogeared, model, hugging_face):
    model.will(
        call("get_current_time_in_timezone", timezone="Kolkata"),
        call("generate_image", prompt="Kolkata at dusk"),
        call("generate_image", prompt="Kolkata at dusk"),
        "Good evening!",
    )
    run = await dogeared.send("I'm in Kolkata: greet me, with a picture", assistant="greeter")
    events = [event async for event in run.events()]
    await run.ended.wait()
    [view] = only(ToolFinished, run.turn.log)[1].views
    [request] = hugging_face.drawings  # the repeated call is not paid for
    stored = dogeared.runtime.store.files.named(OWNER, run.conversation, view.name)
    assert Image.open(io.BytesIO(stored.data)).size == (64, 64)
    assert "Drawing the picture" in [status.text for status in only(Status, events)]
    assert request.path == "/hf-inference/models/Qwen/Qwen-Image"
    assert request.headers["Authorization"] == f"Bearer {TOKEN}"
    assert request.json["inputs"] == "Kolkata at dusk"


async def test_a_visitor_past_the_cap_costs_nothing(dogeared, model, hugging_face, monkeypatch):
    monkeypatch.setenv("DOGEARED_PICTURES_PER_VISITOR", "1")
    model.will(call("generate_image", prompt="One"), call("generate_image", prompt="Two"), "Done.")
    run = await dogeared.ask("Two pictures", visitor=Visitor("guest"))
    assert "daily limit for pictures" in only(ToolFinished, run.turn.log)[1].text
    assert len(hugging_face.drawings) == 1


@pytest.mark.parametrize(
    ("reply", "told", "left"),
    [
        (openai_error(401, "invalid_api_key", "Wrong key."), "could not draw", 1),
        (openai_error(429, "rate_limit_exceeded", "Slow down."), "could not draw", 1),
        (openai_error(400, None, "Not for org-private."), "could not draw", 0),
        (openai_error(400, "moderation_blocked", "Rejected."), "content rules", 0),
    ],
)
async def test_a_visitor_learns_nothing_of_the_set_up_and_pays_only_for_work(
    dogeared, openai, monkeypatch, reply, told, left
):
    monkeypatch.setenv("DOGEARED_PICTURES_PER_VISITOR", "1")
    openai.fault, guest = lambda request: reply, Visitor("guest")
    result = await Bench(dogeared.runtime, guest).call("generate_image", '{"prompt": "A dog"}')
    assert told in result.text and "OPENAI" not in result.text and "org-" not in result.text
    assert dogeared.runtime.caps.left(guest, "pictures") == left


async def failure(dogeared, server, reply):
    server.fault = reply if callable(reply) else lambda request: reply
    result = await dogeared.tool("generate_image", prompt="A dog")
    assert not result.ok and not result.views and len(server.drawings) == 1
    assert "0123456789" not in result.text and "\n" not in result.text
    return result.text


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (openai_error(401, "invalid_api_key", "Wrong key sk-***0123456789"), "OPENAI_API_KEY"),
        (openai_error(401, None, "This key was revoked for your safety."), "OPENAI_API_KEY"),
        (openai_error(403, None, "Your organization must be verified."), "not allowed to draw"),
        (openai_error(400, "moderation_blocked", "Rejected."), "content rules"),
        (openai_error(400, "billing_hard_limit_reached", "Limit reached."), "credit is used up"),
        (openai_error(429, "credit_balance_exhausted", "No credit."), "credit is used up"),
        (openai_error(429, "rate_limit_exceeded", "Add billing to go faster."), "try again later"),
        (openai_error(400, None, f"Bad size,\nsaid to {KEY}."), "Bad size, said to [hidden]"),
        (Response("<h1>Not found</h1>", 404), "DOGEARED_IMAGE_MODEL"),
        (Response("<h1>Bad gateway</h1>", 502), "try again later"),
        ("<h1>Welcome</h1>", "no picture"),
        ({"data": []}, "no picture"),
        ({"data": [{"url": "https://images.example/a.png"}]}, "no picture"),
        ({"data": [{"b64_json": base64.b64encode(b"<svg/>").decode()}]}, "no picture"),
    ],
)
async def test_openai_failures(dogeared, openai, reply, expected):
    assert expected in await failure(dogeared, openai, reply)


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (Response({"error": f"Invalid credentials {TOKEN}"}, 401), "HF_TOKEN"),
        (Response({"error": "You have exceeded your monthly credits."}, 402), "credit is used up"),
        (Response({"error": "NSFW content detected."}, 400), "content rules"),
        (Response({"error": "Loading"}, 503), "try again later"),
        ("<h1>Welcome</h1>", "no picture"),
    ],
)
async def test_hugging_face_failures(dogeared, hugging_face, reply, expected):
    assert expected in await failure(dogeared, hugging_face, reply)


async def test_a_model_that_no_provider_serves(dogeared, hugging_face, monkeypatch):
    monkeypatch.setenv("DOGEARED_IMAGE_MODEL", "someone/unserved")
    result = await dogeared.tool("generate_image", prompt="A dog")
    assert "No Inference Provider available for model someone/unserved" in result.text


async def test_a_service_that_hangs(dogeared, either, monkeypatch):
    monkeypatch.setenv("DOGEARED_IMAGE_TIMEOUT", "0.3")
    text = await failure(dogeared, either, lambda request: either.closing.wait() and "")
    assert text == "The picture service took longer than 0.3 seconds."


async def test_a_connection_that_breaks(dogeared, either):
    def hang_up(request):
        raise ConnectionResetError

    assert await failure(dogeared, either, hang_up) == "The picture service could not be reached."


@pytest.mark.parametrize("prompt", [" ", "dog " * 2_000])
async def test_an_unusable_prompt_is_not_sent(dogeared, openai, prompt):
    assert not (await dogeared.tool("generate_image", prompt=prompt)).ok
    assert not openai.requests
