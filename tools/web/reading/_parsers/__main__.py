"""A worker: answers each pickled request on standard input with a line of JSON."""

import faulthandler
import json
import os
import pickle
import sys
import threading
import traceback
from dataclasses import asdict
from queue import SimpleQueue
from typing import Any, BinaryIO

import psutil

from .document import Redirect, Unreadable
from .formats import parse

MAX_MEMORY = 512 * 2**20
# Parsers seldom hand memory back, so a worker that has grown past this asks to be replaced.
RETIRE_AT_MEMORY = 56 * 2**20

Request = tuple[bytes, str, str, float]


def main() -> None:
    # The pipes move to private descriptors, where a library that prints cannot disturb them.
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(nowhere, descriptor)
    limit_memory()
    sys.setrecursionlimit(10_000)  # Enough for the 2,048 levels of nesting that lxml accepts.
    requests: SimpleQueue[Request] = SimpleQueue()
    threading.Thread(target=listen, args=(source, requests), daemon=True).start()
    while True:
        data, media_type, name, deadline = requests.get()
        # A parser that holds the GIL keeps `listen` from noticing that the parent has died.
        # This watchdog needs no GIL.
        faulthandler.dump_traceback_later(deadline + 1, exit=True)
        reply = answer(data, media_type, name)
        reply["reusable"] = psutil.Process().memory_info().rss < RETIRE_AT_MEMORY
        sink.write(json.dumps(reply).encode() + b"\n")
        sink.flush()
        faulthandler.cancel_dump_traceback_later()


def limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if not 0 <= soft <= MAX_MEMORY:
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, hard))


def listen(source: BinaryIO, requests: SimpleQueue[Request]) -> None:
    """Queue requests. The pipe closes when the parent dies, however it dies; then so do we."""
    try:
        while True:
            requests.put(pickle.load(source))
    finally:
        os._exit(0)


def answer(data: bytes, media_type: str, name: str) -> dict[str, Any]:
    try:
        return {"document": asdict(parse(data, media_type, name))}
    except Redirect as error:
        return {"problem": str(error), "address": error.address}
    except Unreadable as error:
        return {"problem": str(error)}
    except MemoryError:
        return {"problem": "This document needs too much memory to read."}
    except Exception:
        return {"traceback": traceback.format_exc()}


if __name__ == "__main__":
    main()
