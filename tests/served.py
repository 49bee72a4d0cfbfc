"""Dogeared as a real server process, and a client that speaks to it as the page's script does."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time
from pathlib import Path

import requests

ROOT = Path(__file__).resolve().parent.parent
OUTSIDE_SERVICES = ["SEARXNG_URL", "DOG_API_URL", "OPEN_LIBRARY_URL", "COVERS_URL"]


def is_ours(name):
    return name.startswith(("DOGEARED_", "OPENAI_", "SPACE", "BRAVE_")) or name == "HF_TOKEN"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


class Served:
    """Outside services that `settings` does not place are pointed at a closed loopback port."""

    def __init__(self, folder, model, *flags, command=None, **settings):
        self.folder, self.port = Path(folder), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [*(command or [sys.executable, ROOT / "app.py"]), *flags]
        self.env = {name: value for name, value in os.environ.items() if not is_ours(name)}
        self.env |= {
            f"DOGEARED_{name}": f"http://127.0.0.1:{free_port()}" for name in OUTSIDE_SERVICES
        }
        self.env["DOGEARED_DATA_DIR"] = str(self.folder / "data")
        if model:
            self.env |= {"OPENAI_BASE_URL": f"{model.url}/v1", "DOGEARED_MODEL": "scripted"}
        self.env |= {name: str(value) for name, value in settings.items()}
        self._log = self.folder / f"server-{self.port}.log"

    def __enter__(self):
        return self.start().wait()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        command = [*self.command, "--port", str(self.port), "--no-browser"]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                command, env=self.env, cwd=self.folder, stdout=log, stderr=log
            )
        return self

    def wait(self):
        until(lambda: "Dogeared is at" in self.output or self.process.poll() is not None, 100)
        assert self.process.poll() is None, self.output
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()

    def restart(self):
        self.kill()
        self.start().wait()

    @property
    def output(self):
        return self._log.read_text()

    @property
    def owner_token(self):
        return until(lambda: re.search(r"#owner=(\S+)", self.output))[1]


class Client:
    def __init__(self, url, token=None, **headers):
        self.url, self.token = url, token or secrets.token_hex(16)
        self.headers = {"X-Dogeared-Token": self.token, **headers}

    def get(self, path, **options):
        return requests.get(f"{self.url}/app/{path}", headers=self.headers, timeout=60, **options)

    def post(self, path, **options):
        return requests.post(f"{self.url}/app/{path}", headers=self.headers, timeout=60, **options)

    def begin(self, text, **message):
        """The frames of a turn, as they come."""
        response = self.post("send", json={"text": text, **message}, stream=True)
        assert response.ok, response.text
        return (json.loads(line[6:]) for line in response.iter_lines(None) if line)

    def ask(self, text, **message):
        """A whole turn. Returns the conversation's id."""
        frames = list(self.begin(text, **message))
        assert frames[-1]["done"]
        return frames[-1]["conversation"]

    def turns(self, conversation):
        return self.get(f"conversations/{conversation}/export.json").json()["turns"]

    def tool(self, name, /, **arguments):
        return self.post("tool", data={"tool": name, "arguments": json.dumps(arguments)})
