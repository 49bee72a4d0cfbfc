"""The embedded model's process, with a tiny model from a hub on loopback."""

import asyncio
import json
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import suppress

import psutil
import pytest

from agent.errors import Problem
from agent.events import Reply, Status, TextDelta
from agent.models import Message, Request
from agent.models.embedded import Embedded, sources
from agent.models.embedded.sources import OnHub
from agent.settings import ROOT, Settings
from tests.fakes.model_hub import ModelHub, tiny_llama

TINY = "someone/tiny"
HELLO = [Message("system", "Be brief."), Message("user", "Hello")]


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ModelHub() as server:
        server.repositories[TINY] = tiny_llama()
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.setenv("DOGEARED_CACHE_DIR", str(tmp_path / "cache"))
        monkeypatch.setenv("DOGEARED_THREADS", "1")
        yield server


@pytest.fixture
async def embedded(hub):
    made = []

    def make(name=TINY):
        made.append(Embedded(Settings(model=name and str(name))))
        return made[-1]

    yield make
    for model in made:
        await model.close()


async def say(model, heard=None, messages=HELLO, tokens=3, **more):
    heard = [] if heard is None else heard
    return (await model.ask(Request(messages, max_tokens=tokens, **more), heard.append)).text


async def until(condition):
    while not condition():  # noqa: ASYNC110  (another process brings it about)
        await asyncio.sleep(0.01)


def statuses(heard):
    return [delta.text for delta in heard if isinstance(delta, Status)]


def cut_short(data):
    yield data[:1_000]
    raise ConnectionResetError


async def test_the_stand_in_is_named_fetched_once_and_then_needs_no_hub(hub, embedded, capfd):
    hub.repositories[sources.STAND_IN.repository] = tiny_llama()
    model, heard = embedded(None), []
    assert await say(model, heard)
    assert model.label.startswith("SmolLM2-1.7B-Instruct") and "granite-4.1-3b" in model.label
    assert statuses(heard) and model.status == ""
    assert not list(Settings().cache_dir.rglob("*.safetensors"))

    hub.requests.clear()
    again = embedded(None)
    assert again.label == model.label
    assert await say(again)
    assert hub.requests == []
    assert capfd.readouterr() == ("", "")


async def test_with_no_model_it_says_what_to_set_and_later_tries_again(hub, embedded):
    model = embedded(None)
    with pytest.raises(Problem, match=r"will not serve.*OPENAI_API_KEY.*DOGEARED_MODEL"):
        await say(model)
    assert "OPENAI_API_KEY" in model.status
    hub.repositories[sources.STAND_IN.repository] = tiny_llama()
    assert await say(model)


async def test_a_killed_download_shows_progress_and_resumes(hub, embedded):
    def stall(data):
        yield data[:50_000]
        hub.closing.wait()

    hub.spoil = stall
    model = embedded()
    asking = asyncio.create_task(say(model))
    await until(
        lambda: any(f.stat().st_size >= 50_000 for f in Settings().cache_dir.rglob("*.part"))
    )
    await until(lambda: model.status.startswith("Downloading tiny: 5"))
    asking.cancel()
    await model.close()

    hub.spoil = None
    assert await say(embedded())
    assert hub.downloads == [None, "bytes=50000-"]


async def test_a_dropped_then_a_damaged_download_are_fetched_again(hub, embedded):
    spoilers = [cut_short, lambda data: bytes(len(data))]
    hub.spoil = lambda data: spoilers.pop(0)(data) if spoilers else data
    hub.ranges = False
    assert await say(embedded())
    assert len(hub.downloads) == 3


async def test_two_starts_at_once_share_a_download_after_an_interrupted_conversion(hub, embedded):
    folder = sources.parse(TINY).folder(Settings().cache_dir)
    folder.mkdir(parents=True)
    (folder / "converted.part").write_bytes(b"GGUF, cut short")
    assert all(await asyncio.gather(say(embedded()), say(embedded())))
    assert len(hub.downloads) == 1


async def test_any_gguf_runs_and_a_truncated_one_is_replaced_only_if_ours(hub, embedded, tmp_path):
    folder = tmp_path / "weights"
    folder.mkdir()
    for name, data in tiny_llama().items():
        (folder / name).write_bytes(data)
    assert await say(embedded(folder))
    [converted] = Settings().cache_dir.rglob("*.gguf")
    whole = converted.read_bytes()

    hub.repositories["someone/tiny-GGUF"] = {"tiny-F16.gguf": b"", "tiny-Q4_K_M.gguf": whole}
    cached = sources.parse("someone/tiny-GGUF").folder(Settings().cache_dir) / "tiny-Q4_K_M.gguf"
    cached.parent.mkdir()
    cached.write_bytes(whole[:-5_000])
    assert await say(embedded("someone/tiny-GGUF"))
    assert cached.read_bytes() == whole

    (mine := folder / "mine.gguf").write_bytes(whole[:-5_000])
    with pytest.raises(Problem, match=r"mine\.gguf is incomplete"):
        await say(embedded(folder))
    assert mine.exists()


async def test_what_cannot_work_is_refused_before_the_weights_are_fetched(hub, embedded):
    hub.repositories["someone/other"] = tiny_llama("mamba")
    with pytest.raises(Problem, match="Only plain Llama"):
        await say(embedded("someone/other"))
    hub.claimed_size = 10**15
    with pytest.raises(Problem, match=r"needs .* GB of memory, and only"):
        await say(embedded())
    assert hub.downloads == []


def test_too_little_disk_is_named(tmp_path):
    from agent.models.embedded import machine

    with pytest.raises(Problem, match=r"disk space.*DOGEARED_CACHE_DIR"):
        machine.check_disk("tiny", tmp_path, 10**18)


async def test_serving(embedded):
    """One process is enough for the key, the line, Stop, asides and a crash."""
    model = embedded()
    await say(model)
    address = model._news.address
    assert address.startswith("http://127.0.0.1:")
    with pytest.raises(urllib.error.HTTPError, match="401"):
        await asyncio.to_thread(urllib.request.urlopen, f"{address}/completion", b"{}")

    heard = [], [], []
    first, second, third = (asyncio.create_task(say(model, it, tokens=3_900)) for it in heard)
    await until(lambda: heard[2] and any(isinstance(delta, TextDelta) for delta in heard[0]))
    assert "number 2 in line" in statuses(heard[2])[0]
    second.cancel()
    await until(lambda: "number 1 in line" in statuses(heard[2])[-1])
    for task in (third, first):
        task.cancel()
    await asyncio.wait([first, second, third])

    aside = asyncio.create_task(say(model, tokens=3_900, background=True))
    await until(lambda: not model._line.empty)
    assert await say(model)
    with pytest.raises(Problem, match="busy"):
        await aside

    model._worker._process.kill()
    await until(lambda: model.status)
    assert await say(model)


async def test_examples_are_read_once_and_nobodys_words_are_saved(embedded):
    example = Message("assistant", "1", reply=Reply(automatic=True))
    messages = [*HELLO, example, Message("user", "A secret")]
    first, second = [], []
    for heard in (first, second):
        assert await say(embedded(), heard, messages, 5, schema={"enum": [7]}) == "7"
    assert any("Learning" in status for status in statuses(first))
    assert not any("Learning" in status for status in statuses(second))

    [state] = (Settings().cache_dir / "prompts").iterdir()
    vocabulary = json.loads(tiny_llama()["tokenizer.json"])["model"]["vocab"]

    def as_tokens(word):
        return b"".join(vocabulary[letter].to_bytes(4, "little") for letter in word)

    assert as_tokens("Hello") in state.read_bytes()
    assert as_tokens("secret") not in state.read_bytes()


def test_the_process_ends_when_its_parent_is_killed(hub):
    code = (
        "from agent.models.embedded import Embedded; from agent.settings import Settings; "
        f"m = Embedded(Settings(model='{TINY}')); m.start(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, **pipes) as parent:
        parent.stdout.readline()
        [child] = psutil.Process(parent.pid).children()
        parent.kill()
    with suppress(psutil.NoSuchProcess):
        while child.status() != psutil.STATUS_ZOMBIE:
            assert not hub.closing.wait(0.02)


@pytest.mark.parametrize(
    ("setting", "file"),
    [
        ("a/b", ""),
        (" a/b:Q8_0 ", "Q8_0"),
        ("a/b/c/d.gguf", "c/d.gguf"),
        ("https://huggingface.co/a/b/blob/main/d.gguf", "d.gguf"),
    ],
)
def test_ways_to_name_a_model(setting, file):
    assert sources.parse(setting) == OnHub("a/b", file)


@pytest.mark.parametrize("setting", ["gpt-6-luna", "models/missing.gguf", "/no/such", "../a/b"])
def test_a_name_that_is_neither_here_nor_on_the_hub(setting):
    with pytest.raises(Problem, match="no file or folder here"):
        sources.parse(setting)


def test_every_part_of_a_split_model_is_chosen():
    parts = [f"m-Q8_0-0000{n}-of-00002.gguf" for n in (1, 2)]
    names = ["mmproj-Q4_K_M.gguf", "m-Q4_0.gguf", "README.md", *parts]
    assert sources.choose_gguf(names) == ["m-Q4_0.gguf"]
    assert sources.choose_gguf(names, "q8_0") == parts
    assert sources.choose_gguf(names, "q2") == []
