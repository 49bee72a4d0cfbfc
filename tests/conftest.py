import json
import os
import subprocess
import sys

import pytest
from hypothesis import settings as hypothesis_settings

from agent.chat import Chat
from agent.direct import Bench
from agent.opening import Ask
from agent.runtime import Runtime
from agent.settings import ROOT, Settings
from agent.visitor import Visitor
from tests.fakes.http import Response, Server
from tests.fakes.model import ScriptedModel
from tests.served import OUTSIDE_SERVICES, is_ours

hypothesis_settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None
)
hypothesis_settings.load_profile("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skip fails in CI: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def service_down():
    with Server(lambda request: Response("Down", 503)) as server:
        yield server


@pytest.fixture(autouse=True)
def _isolated(monkeypatch, tmp_path, service_down):
    """No test sees the developer's settings or data, or reaches an outside service."""
    for name in list(os.environ):
        if is_ours(name):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DOGEARED_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("OPENAI_BASE_URL", service_down.url)
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    for name in OUTSIDE_SERVICES:
        monkeypatch.setenv(f"DOGEARED_{name}", service_down.url)


@pytest.fixture
def model(monkeypatch):
    with ScriptedModel() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("DOGEARED_MODEL", "scripted")
        yield server


class Dogeared:
    """The real core, started on first use so that a test can set the environment first."""

    def __init__(self):
        self._runtime = self._chat = self._bench = None

    @property
    def runtime(self):
        self._runtime = self._runtime or Runtime(Settings())
        return self._runtime

    @property
    def chat(self):
        from agent.models.choose import choose_model

        self._chat = self._chat or Chat(self.runtime, choose_model(self.runtime.settings))
        return self._chat

    def add(self, *tools):
        self.runtime.toolbox.tools.update({tool.name: tool for tool in tools})

    async def tool(self, name, /, **arguments):
        """Run a tool as the `tool` command does."""
        self._bench = self._bench or Bench(self.runtime, Visitor(), reads_paths=True)
        return await self._bench.call(name, json.dumps(arguments))

    async def send(self, text, visitor=None, files=(), **options):
        visitor = visitor or Visitor()
        attachments = [self.chat.attach(visitor, file) for file in files]
        return await self.chat.send(visitor, Ask(text, attachments=attachments, **options))

    async def ask(self, text, **options):
        """One whole turn. The run has `.done`, `.conversation` and `.turn.log`."""
        run = await self.send(text, **options)
        await run.ended.wait()
        return run

    async def restart(self):
        if running := self._chat or self._runtime:
            await running.close()
        self.__init__()


@pytest.fixture
async def dogeared():
    app = Dogeared()
    yield app
    await app.restart()


@pytest.fixture
def cli(tmp_path):
    def run(*arguments, stdin=""):
        command = [sys.executable, ROOT / "app.py", *arguments]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, cwd=tmp_path)

    return run


@pytest.fixture(scope="session")
def postgres():
    from tests.programs import Postgres

    server = Postgres()
    server.start()
    yield server
    server.remove()
