"""Running blocking code that may never return."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


async def in_thread(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Like asyncio.to_thread, but a call that hangs blocks neither a shared pool nor the exit."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function(*args, **kwargs))
            except Exception as error:
                future.set_exception(error)
            except SystemExit:
                future.set_exception(RuntimeError("it tried to end the program"))

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(future)
