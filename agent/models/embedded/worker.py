"""Starts the model's process and follows what it says."""

import os
import subprocess
import sys
import threading
from pathlib import Path
from tempfile import TemporaryFile

from pydantic import BaseModel

from agent.settings import ROOT

# The server keeps two prompts read: one for choosing tools, and one for answering.
CHOOSING, ANSWERING, SLOTS = 0, 1, 2


class Orders(BaseModel):
    model: str | None
    cache: Path
    key: str
    window: int
    threads: int | None

    @property
    def states(self) -> Path:
        return self.cache / "prompts"


class News(BaseModel):
    status: str = "Starting the model"
    label: str = ""
    address: str = ""  # set once it serves
    identity: str = ""  # the same only where a saved prompt is still good
    error: str = ""


class Worker:
    def __init__(self, orders: Orders) -> None:
        self.news = News()
        # OpenMP's idle threads spin for a long while, which is ruinous on a busy computer.
        environment = {"GOMP_SPINCOUNT": "3000", **os.environ, "PYTHONPATH": str(ROOT)}
        self._log = TemporaryFile()  # noqa: SIM115  (_follow closes it)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __package__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            start_new_session=True,
        )
        assert self._process.stdin
        self._process.stdin.write(orders.model_dump_json().encode() + b"\n")
        self._process.stdin.flush()
        self._follower = threading.Thread(target=self._follow, daemon=True)
        self._follower.start()

    def close(self) -> None:
        self._process.kill()
        self._follower.join()

    def _follow(self) -> None:
        with self._process, self._log:
            for line in self._process.stdout or ():
                self.news = News.model_validate_json(line)
            if not self.news.error:
                status = self._process.wait()
                self._log.seek(0)
                last = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
                error = f"The model's process ended ({last[:200] or f'status {status}'})."
                self.news = News(label=self.news.label, error=error)
