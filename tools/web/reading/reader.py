"""A small pool of parsing processes, so that a bad document costs one process and no more."""

import asyncio
import json
import logging
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from agent import Problem

from ._parsers.document import Document

MAX_BYTES = 50_000_000
DEADLINE_SECONDS = 15.0
# Most parses end within this long of being abandoned, and then their worker is worth keeping.
GRACE_SECONDS = 0.5
# Two workers do the usual work. More start only when those keep a document waiting this long.
PATIENCE_SECONDS = 0.25
USUAL_WORKERS = 2
MAX_WORKERS = 4

_CLOSED = "Documents cannot be read while Dogeared is shutting down."
_CRASHED = "The reader stopped on this document, which may be damaged or too complex."


class Moved(Problem):
    """The page only sends its visitors on to `address`, which is as untrusted as the page."""

    def __init__(self, message: str, address: str) -> None:
        super().__init__(message)
        self.address = address


class Reader:
    """Reads documents in worker processes. It may be shared between threads and event loops."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(MAX_WORKERS, thread_name_prefix="reader")
        self._lock = threading.Condition()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._closed = False

    async def read(self, data: bytes, *, media_type: str = "", name: str = "") -> Document:
        """Read `data`, or raise a Problem that says why it cannot be read.

        `media_type` (a Content-Type header) and `name` (a URL or a file name) are only hints.
        """
        if len(data) > MAX_BYTES:
            raise Problem(f"This document is too large to read (over {MAX_BYTES // 10**6} MB).")
        if self._closed:
            raise Problem(_CLOSED)
        job = _Job(data, media_type, name)
        try:
            return await asyncio.wrap_future(self._threads.submit(self._run, job))
        except asyncio.CancelledError:
            job.stop_after(GRACE_SECONDS)
            raise

    def warm(self) -> None:
        """Start workers in the background, so that they are ready when pages arrive."""
        if not self._closed:
            self._threads.submit(self._fill)

    def close(self) -> None:
        """End every worker. Reads that are under way fail with a Problem."""
        with self._lock:
            self._closed = True
            idle, self._idle = self._idle, []
            for worker in self._busy:
                worker.kill()
        for worker in idle:
            worker.close()
        self._threads.shutdown(wait=False)

    def _fill(self) -> None:
        with self._lock:
            while not self._closed and len(self._idle) + len(self._busy) < USUAL_WORKERS:
                self._idle.append(_Worker())

    def _run(self, job: "_Job") -> Document:
        worker = self._take()
        reply: dict[str, Any] = {}
        try:
            reply = job.run(worker)
        finally:
            self._give_back(worker, reusable=reply.get("reusable", False) and not job.stopped)
        if "traceback" in reply:
            logging.getLogger(__name__).info("A parser failed.\n%s", reply["traceback"])
            raise Problem(_CRASHED)
        if "address" in reply:
            raise Moved(reply["problem"], reply["address"])
        if "problem" in reply:
            raise Problem(reply["problem"])
        return Document(**reply["document"])

    def _take(self) -> "_Worker":
        with self._lock:
            self._lock.wait_for(
                lambda: self._idle or len(self._busy) < USUAL_WORKERS, PATIENCE_SECONDS
            )
            if self._closed:
                raise Problem(_CLOSED)
            while self._idle and not self._idle[-1].alive:
                self._idle.pop().close()
            worker = self._idle.pop() if self._idle else _Worker()
            self._busy.add(worker)
            return worker

    def _give_back(self, worker: "_Worker", *, reusable: bool) -> None:
        with self._lock:
            self._busy.remove(worker)
            self._lock.notify()
            if reusable and not self._closed and len(self._idle) < USUAL_WORKERS:
                self._idle.append(worker)
                return
        worker.close()


class _Job:
    """One parse, which any thread may stop by killing the worker that runs it."""

    def __init__(self, data: bytes, media_type: str, name: str) -> None:
        self._request = (data, media_type, name, DEADLINE_SECONDS)
        self._lock = threading.Lock()
        self._worker: _Worker | None = None
        self.stopped = False

    def run(self, worker: "_Worker") -> dict[str, Any]:
        with self._lock:
            self._worker = worker
            deadline = self.stop_after(0 if self.stopped else DEADLINE_SECONDS)
        try:
            return worker.ask(self._request)
        except (OSError, ValueError):  # The pipe broke, or the reply was cut short.
            if self.stopped:
                raise Problem(
                    f"This document took too long to read (over {DEADLINE_SECONDS:g} seconds)."
                ) from None
            raise Problem(_CRASHED) from None
        finally:
            deadline.cancel()
            with self._lock:
                self._worker = None

    def stop_after(self, seconds: float) -> threading.Timer:
        timer = threading.Timer(seconds, self._stop)
        timer.daemon = True
        timer.start()
        return timer

    def _stop(self) -> None:
        with self._lock:
            self.stopped = True
            if self._worker:
                self._worker.kill()


class _Worker:
    def __init__(self) -> None:
        # `_parsers` runs as a top-level package. Under its full name it would bring in this
        # module and all of `agent`. -P keeps the working directory off the path.
        path = [str(Path(__file__).resolve().parent), os.environ.get("PYTHONPATH")]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "_parsers"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, path))},
            start_new_session=True,  # Ctrl+C in a terminal is meant for the parent.
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: tuple[bytes, str, str, float]) -> dict[str, Any]:
        assert self._process.stdin and self._process.stdout
        pickle.dump(request, self._process.stdin)
        self._process.stdin.flush()
        # JSON, not pickle, on the way back: the worker has just handled a stranger's bytes.
        reply: dict[str, Any] = json.loads(self._process.stdout.readline())
        return reply

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        # Leaving the block closes the pipes and collects the exit status.
        with suppress(OSError), self._process:
            self.kill()
        self._process.wait()
