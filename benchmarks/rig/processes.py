"""The servers under test, and what they cost."""

import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress

import psutil

from tests.served import ROOT, Served, until

PEERS = ROOT / "benchmarks" / "peers"
PEERS_PYTHON = ROOT / ".venv-peers" / "bin" / "python"
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
}
RAISED_CAPS = {
    f"DOGEARED_{name}": 10**9 for name in ("TURNS_PER_VISITOR", "TURNS_PER_DAY", "TOKENS_PER_DAY")
}


class Dogeared(Served):
    """In a folder of its own, which goes when the `with` ends."""

    def __init__(self, model, *flags, **settings):
        self._temporary = tempfile.TemporaryDirectory()
        super().__init__(self._temporary.name, model, *flags, **settings)

    def __exit__(self, *_):
        self.kill()
        self._temporary.cleanup()

    def terminal(self, *arguments):
        """Run a command on this server's data, and return what it printed."""
        return self.run(sys.executable, ROOT / "app.py", *arguments)

    def run(self, *command):
        ran = subprocess.run(command, env=self.env, cwd=self.folder, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    def listening(self):
        assert self.process.poll() is None, self.output
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def cpu_seconds(self):
        """With that of its workers, living or ended."""
        return self._sum(lambda process: sum(process.cpu_times()[:4]))

    def megabytes(self):
        """Resident, so pages that workers share count once for each."""
        return self._sum(lambda process: process.memory_info().rss) / 10**6

    def _sum(self, measure):
        server, total = psutil.Process(self.process.pid), 0
        for process in [server, *server.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                total += measure(process)
        return total


class ChatInterface(Dogeared):
    def __init__(self, model, *flags):
        command = [PEERS_PYTHON, "-u", PEERS / "chat.py"]
        super().__init__(model, *flags, command=command, OPENAI_API_KEY="none", **NO_TELEMETRY)

    def wait(self):
        until(lambda: self.listening() and "Running on" in self.output, 100)
        return self


@contextmanager
def peer_researcher(library, model, web):
    settings = {
        "OPENAI_BASE_URL": f"{model.url}/v1",
        "OPENAI_API_KEY": "none",
        "SEARCH_URL": f"{web.url}/search",
    }
    with subprocess.Popen(
        [PEERS_PYTHON, PEERS / "researchers.py", library],
        env=settings | NO_TELEMETRY,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        bufsize=1,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def timed(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def cpu_of(server, action, *arguments):
    """The server's CPU seconds for an action and for what follows it, such as a summary."""
    _settle(server)
    before = server.cpu_seconds()
    action(*arguments)
    _settle(server)
    return server.cpu_seconds() - before


def _settle(server):
    def quiet():
        before = server.cpu_seconds()
        time.sleep(0.5)  # longer than the model's silence before its first token
        return server.cpu_seconds() - before < 0.025

    until(quiet, 60)
