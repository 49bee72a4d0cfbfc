"""The `deploy` command: create or update a Hugging Face Space."""

import os
import re
from argparse import Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path

import httpx2
from huggingface_hub import (
    CommitOperationAdd,
    CommitOperationDelete,
    HfApi,
    SpaceHardware,
    get_token,
)
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled, RepositoryNotFoundError

from agent.errors import Problem
from agent.logs import redact
from agent.models.choose import OPENAI, tidy_address
from agent.runtime import Runtime
from agent.settings import ROOT, Settings
from agent.threads import in_thread
from ui.terminal.output import warn

FILES = ("app.py", "requirements.txt", "README.md", "LICENSE")
FOLDERS = ("agent", "tools", "ui")
SUFFIXES = (".py", ".css", ".js", ".html", ".svg", ".txt")
MOST_FILE_MB = 5
SHORTEST_KEY = 20  # a shorter value is a placeholder or a word, which code may well hold

_WITH_ADDRESS = "--secret OPENAI_BASE_URL, and --secret DOGEARED_MODEL if you set a model"
_PICTURE_LINE = re.compile(rb"^.*(!\[.*\][(\[]|</?(img|picture|source)\b).*\n?", re.MULTILINE)
_NEVER = re.compile(r"\..*|__pycache__|tests?|test_.*\.py|conftest\.py|venv|node_modules")


async def main(settings: Settings, options: Namespace) -> int:
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", options.space, re.ASCII):
        raise Problem("Name the Space as OWNER/SPACE, such as ada/dogeared.")
    kinds = [kind.value for kind in SpaceHardware]
    if options.hardware and options.hardware not in kinds:
        raise Problem(f"There is no hardware {options.hardware}. Choose from: {', '.join(kinds)}.")
    # Finding a saved login may renew it over the network, which a dry run must not touch.
    token = os.environ.get("HF_TOKEN") if options.dry_run else get_token()
    if not token and not options.dry_run:
        raise Problem("Deploying needs a token that may write: set HF_TOKEN or run hf auth login.")
    secrets = _secrets(options.secret, token)
    _refuse_stray_key(settings, secrets)
    files = _files(settings)
    _refuse_keys_in(files, token)
    _ = Runtime(settings).prompts  # a fault is easier to mend here than in a Space's log

    if options.dry_run:
        print(f"Would send {len(files)} files to the Space {options.space}:")
        print("\n".join(f"  {name}" for name in files))
        print(f"Would set these secrets: {', '.join(secrets) or 'none'}.")
    else:
        assert token
        address = await in_thread(_publish, token, options, files, secrets)
        print(f"Sent {len(files)} files, and these secrets: {', '.join(secrets) or 'none'}.")
        print(f"The Space is at {address}, and starts once it is built.")
    if settings.openai_api_key and "OPENAI_API_KEY" not in secrets:
        more = f" {_WITH_ADDRESS}" if _has_own_server(settings) else ""
        warn(f"OPENAI_API_KEY stays here. To send it, add --secret OPENAI_API_KEY{more}.")
    elif settings.model and "DOGEARED_MODEL" not in secrets:
        warn("DOGEARED_MODEL stays here. To use that model there, add --secret DOGEARED_MODEL.")
    if settings.mcp_config:
        warn("Your MCP servers are not deployed.")
    return 0


def _secrets(named: list[str], token: str | None) -> dict[str, str]:
    """Each is NAME, or NAME=OTHER to take the value of the variable OTHER."""
    secrets = {}
    for entry in named:
        name, _, other = entry.partition("=")
        if not re.fullmatch(r"[A-Z][A-Z0-9_]*", name):  # not repeated: it may be a key itself
            raise Problem("--secret takes a variable's name in capitals, not its value.")
        value = os.environ.get(other or name)
        if not value:
            source = f"The variable named after {name}=" if other else name
            raise Problem(f"{source} is not set, in the environment or in .env.")
        if token and token.strip() in value:
            raise Problem(
                f"{name} holds the token that is deploying, which never goes to a Space: put a "
                f"token for inference only in another variable, and pass --secret {name}=THAT_ONE."
            )
        secrets[name] = value
    return secrets


def _has_own_server(settings: Settings) -> bool:
    return tidy_address(settings.openai_base_url) != OPENAI.address


def _refuse_stray_key(settings: Settings, secrets: Mapping[str, str]) -> None:
    key = settings.openai_api_key
    goes = key and secrets.get("OPENAI_API_KEY") == key.get_secret_value()
    if goes and _has_own_server(settings) and "OPENAI_BASE_URL" not in secrets:
        raise Problem(
            "Your OPENAI_API_KEY is for the server at OPENAI_BASE_URL, and without that address "
            f"the Space would send it to OpenAI: add {_WITH_ADDRESS}."
        )


def _files(settings: Settings) -> dict[str, bytes]:
    """What the Space needs, by its path there."""
    paths = {name: ROOT / name for name in FILES if (ROOT / name).is_file()}
    paths["prompts.yaml"] = settings.prompts
    for folder in FOLDERS:
        paths |= {f"{folder}/{name}": path for name, path in _allowed(ROOT / folder, SUFFIXES)}
    if settings.tools_dir and (more := settings.tools_dir.expanduser().resolve()) != ROOT / "tools":
        for name, path in _allowed(more, (".py",)):
            if name != "__init__.py":
                module = name.partition("/")[0].removesuffix(".py")
                if any((ROOT / "tools" / (module + end)).exists() for end in ("", ".py")):
                    raise Problem(f"Rename {path}: Dogeared's own tools/ has a {module} too.")
                paths[f"tools/{name}"] = path
    files = {name: _read(path) for name, path in paths.items()}
    files["README.md"] = _PICTURE_LINE.sub(b"", files["README.md"])
    return files


def _allowed(folder: Path, suffixes: tuple[str, ...]) -> Iterator[tuple[str, Path]]:
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and not any(map(_NEVER.fullmatch, name.parts)):
            if path.suffix in suffixes and not path.is_symlink():
                yield name.as_posix(), path
            else:
                warn(f"Left out: {path}")


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MOST_FILE_MB * 2**20:
            raise Problem(f"{path} is over the limit of {MOST_FILE_MB} MB for one file.")
        return path.read_bytes()
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}.") from None


def _refuse_keys_in(files: Mapping[str, bytes], token: str | None) -> None:
    keys = [value for value in os.environ.values() if redact(value) != value] + [token or ""]
    for name, content in files.items():
        if any(len(key) >= SHORTEST_KEY and key.encode() in content for key in keys):
            raise Problem(f"{name} holds one of your keys. Take it out, and send it by --secret.")


def _publish(
    token: str, options: Namespace, files: Mapping[str, bytes], secrets: Mapping[str, str]
) -> str:
    hub, space = HfApi(token=token), options.space
    try:
        present = _create_or_find(hub, options)
        # Secrets go before the app, and an address before its key, since each restarts the Space.
        for name in sorted(secrets, key=lambda name: name != "OPENAI_BASE_URL"):
            hub.add_space_secret(space, name, secrets[name])
        stale = [name for name in present if name.split("/")[0] in FOLDERS and name not in files]
        operations: list[CommitOperationAdd | CommitOperationDelete] = [
            *(CommitOperationAdd(name, content) for name, content in files.items()),
            *(CommitOperationDelete(name) for name in stale),
        ]
        hub.create_commit(space, operations, commit_message="Deploy Dogeared", repo_type="space")
    except HfHubHTTPError as error:
        raise Problem(redact(_refusal(error, space), token, *secrets.values())) from None
    except (httpx2.HTTPError, OfflineModeIsEnabled) as error:
        raise Problem(f"Cannot reach {hub.endpoint} ({type(error).__name__}).") from None
    except ValueError as error:  # the Space's name, or README.md's front matter
        raise Problem(f"Hugging Face refused this: {' '.join(str(error).split())}") from None
    return f"{hub.endpoint}/spaces/{space}"


def _create_or_find(hub: HfApi, options: Namespace) -> list[str]:
    """Returns the files that the Space holds."""
    try:
        found = hub.space_info(options.space)
    except RepositoryNotFoundError:
        hub.create_repo(
            options.space,
            repo_type="space",
            space_sdk="gradio",
            space_hardware=options.hardware,
            private=options.private,
        )
        return []
    if options.private and not found.private:
        hub.update_repo_settings(options.space, repo_type="space", private=True)
    if options.hardware:
        warn("The Space exists, so its hardware stays as it is. Change that in its settings.")
    return [file.rfilename for file in found.siblings or []]


def _refusal(error: HfHubHTTPError, space: str) -> str:
    status = error.response.status_code
    said = " ".join((error.server_message or f"status {status}").split()).rstrip(".")
    sentences = {
        401: "Hugging Face did not accept the token. Set HF_TOKEN to one that may write.",
        402: f"This Space needs a paid Hugging Face plan ({said}). "
        "A free account may host two with --hardware zero-a10g.",
        403: f"This token may not write to {space} ({said}). Check the owner and its rights.",
        429: "Hugging Face has had too many requests from you. Try again later.",
    }
    return sentences.get(status, f"Hugging Face refused the deployment: {said}.")
