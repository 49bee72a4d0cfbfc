import shutil
import subprocess
import sys

import pytest
from huggingface_hub import constants

from agent.errors import Problem
from agent.settings import ROOT, Settings
from tests.fakes.spaces_hub import TOKEN, Space, SpacesHub
from ui import terminal
from ui.terminal import deploy as command


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with SpacesHub() as hub:
        # The library reads its settings on import, so this process needs them set by hand.
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "hub" / "token"))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        yield hub


@pytest.fixture
def deploy(hub, monkeypatch):
    async def deploy(*arguments, space="ada/chat"):
        monkeypatch.setattr(sys, "argv", ["dogeared", "deploy", space, *arguments])
        assert await command.main(Settings(), terminal.parse_arguments()) == 0
        return hub.spaces.get(space)

    return deploy


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def python(folder, *arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_an_installed_copy_deploys_a_space_that_runs(hub, tmp_path, monkeypatch):
    package = tmp_path / "installed" / "dogeared"
    for folder in command.FOLDERS:
        shutil.copytree(ROOT / folder, package / folder)
    for name in ("app.py", "prompts.yaml", "requirements.txt"):
        shutil.copy(ROOT / name, package)
    shutil.copy(ROOT / "dogeared.py", package / "__init__.py")
    private = [".env", "tools/.env", "tools/keys.json", "ui/shot.png", "agent/data/dogeared.db"]
    write(package, dict.fromkeys(private, b"private"))
    readme = b"---\nsdk: gradio\n---\n![A picture](docs/a.png)\n<img src='b.png'>\nSee [this](c).\n"
    write(package, {"README.md": readme})
    shout = b"from agent import tool\nfrom ._loud import END\n@tool\ndef shout(): return 'hi' + END"
    mine = {"shout.py": shout, "_loud.py": b"END = '!'", ".env": b"private", "a.txt": b"private"}
    write(tmp_path / "mine", mine | {"tests/helper.py": b"private"})
    prompts = (ROOT / "prompts.yaml").read_bytes() + b"\n# The owner's own\n"
    write(tmp_path, {"my.yaml": prompts})
    settings = b"DOGEARED_PROMPTS=../my.yaml\nDOGEARED_TOOLS_DIR=../mine\nA_KEY=one\nB_KEY=two\n"
    write(package.parent, {".env": settings})

    start = "import dogeared; dogeared.main()"
    said = python(package.parent, "-c", start, "deploy", "ada/chat", "--secret", "A_KEY")

    space = hub.spaces["ada/chat"]
    assert f"{hub.url}/spaces/ada/chat" in said
    assert space.secrets == {"A_KEY": "one"}
    assert b"private" not in space.files.values()
    assert not any(TOKEN.encode() in request.body for request in hub.requests)
    assert space.files["README.md"] == b"---\nsdk: gradio\n---\nSee [this](c).\n"
    assert space.files["prompts.yaml"] == prompts
    assert python(write(tmp_path / "space", space.files), "app.py", "tool", "shout") == "hi!\n"


async def test_a_clone_sends_all_that_the_app_needs_and_only_text(deploy):
    space = await deploy()
    paths = (path for folder in command.FOLDERS for path in (ROOT / folder).rglob("*.*"))
    needed = {path.relative_to(ROOT).as_posix() for path in paths if path.suffix != ".pyc"}
    others = set(space.files) - needed - {"LICENSE", ".gitattributes"}
    assert needed <= set(space.files)
    assert others == {"app.py", "prompts.yaml", "requirements.txt", "README.md"}
    assert not any("\0" in content.decode() for content in space.files.values())
    assert (space.secrets, space.private) == ({}, False)


async def test_an_update_removes_only_stale_code(deploy, hub, monkeypatch):
    monkeypatch.setenv("INFERENCE", "hf_only_for_inference")
    old = {"tools/gone.py": b"", "packages.txt": b"", "app.py": b"old"}
    hub.spaces["ada/chat"] = Space(files=old, secrets={"KEPT": "1"})
    space = await deploy("--private", "--secret", "HF_TOKEN=INFERENCE")
    assert "tools/gone.py" not in space.files
    assert "packages.txt" in space.files
    assert space.files["app.py"] == (ROOT / "app.py").read_bytes()
    assert space.secrets == {"KEPT": "1", "HF_TOKEN": "hf_only_for_inference"}
    assert space.private


async def test_a_dry_run_needs_no_token_and_no_network(deploy, hub, monkeypatch, capsys):
    monkeypatch.delenv("HF_TOKEN")
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("OPENAI_API_KEY", "never-printed")
    await deploy("--dry-run", "--secret", "OPENAI_API_KEY")
    said = capsys.readouterr().out
    assert "  agent/loop.py\n" in said
    assert "OPENAI_API_KEY" in said
    assert "never-printed" not in said
    assert not hub.requests


async def test_another_servers_key_goes_only_with_its_address(deploy, hub, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", "for-my-server")
    await deploy("--dry-run")
    assert "--secret OPENAI_API_KEY --secret OPENAI_BASE_URL" in capsys.readouterr().err
    with pytest.raises(Problem, match=r"--secret OPENAI_BASE_URL.*DOGEARED_MODEL"):
        await deploy("--secret", "OPENAI_API_KEY")
    assert not hub.requests
    space = await deploy("--secret", "OPENAI_API_KEY", "--secret", "OPENAI_BASE_URL")
    assert list(space.secrets) == ["OPENAI_BASE_URL", "OPENAI_API_KEY"]


async def test_a_free_account_is_told_of_zerogpu(deploy, hub):
    hub.paid = False
    with pytest.raises(Problem, match=r"needs a paid .* --hardware zero-a10g"):
        await deploy()
    space = await deploy("--hardware", "zero-a10g", "--private")
    assert (space.hardware, space.private) == ("zero-a10g", True)


@pytest.mark.parametrize(
    ("space", "arguments", "environment", "complaint"),
    [
        ("chat", [], {}, "OWNER/SPACE"),
        ("ada/chat", [], {"HF_TOKEN": ""}, "needs a token"),
        ("ada/chat", [], {"HF_TOKEN": "hf_expired"}, "did not accept the token"),
        ("bob/chat", [], {}, "may not write to bob/chat"),
        ("ada/chat", ["--hardware", "huge"], {}, "no hardware huge"),
        ("ada/chat", ["--secret", "UNSET"], {}, "UNSET is not set"),
        ("ada/chat", ["--secret", "sk-typed"], {}, "not its value"),
        ("ada/chat", ["--secret", "A_KEY=sk-typed"], {}, "after A_KEY= is not set"),
        ("ada/chat", ["--secret", "HF_TOKEN"], {}, "token that is deploying"),
        ("ada/chat", ["--secret", "COPY"], {"COPY": TOKEN}, "token that is deploying"),
        ("ada/chat", [], {"DOGEARED_PROMPTS": "missing.yaml"}, "Cannot read missing.yaml"),
        ("ada/chat", [], {"DOGEARED_TOOLS_DIR": "missing"}, "not a folder"),
    ],
)
async def test_refusals(deploy, hub, monkeypatch, space, arguments, environment, complaint):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(Problem, match=complaint) as refusal:
        await deploy(*arguments, space=space)
    assert "sk-typed" not in str(refusal.value)
    assert not hub.spaces


@pytest.mark.parametrize(
    ("files", "complaint"),
    [({"mine.py": f"key = '{TOKEN}'".encode()}, "holds one of"), ({"clock.py": b""}, "Rename")],
)
async def test_an_owners_tool_is_checked(deploy, hub, monkeypatch, tmp_path, files, complaint):
    monkeypatch.setenv("DOGEARED_TOOLS_DIR", str(write(tmp_path / "mine", files)))
    with pytest.raises(Problem, match=complaint):
        await deploy()
    assert not hub.requests


async def test_a_hub_that_hangs_up(deploy, hub):
    def hang_up(request):
        raise ConnectionResetError

    hub.handle = hang_up
    with pytest.raises(Problem, match=r"Cannot reach http://127\.0\.0\.1"):
        await deploy()
