"""The model's process. It reads its Orders, writes News line by line, and ends when stdin does.

Being apart keeps llama.cpp's chatter, crashes and long calls away from the page.
"""

import os
import signal
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from agent.errors import Problem
from agent.models.embedded import machine, sources
from agent.models.embedded.obtain import Interrupted, Obtainer
from agent.models.embedded.sources import OnHub
from agent.models.embedded.worker import SLOTS, News, Orders

BATCH_TOKENS = 64  # a request can be stopped only between batches


class Launcher:
    def __init__(self, orders: Orders) -> None:
        self._orders = orders
        self._news = News()
        self._obtainer = Obtainer(orders.cache, lambda text: self.tell(status=text))
        self._pipe = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(2, 1)  # whatever libraries print goes to the log

    def tell(self, **changes: Any) -> None:
        if (news := self._news.model_copy(update=changes)) != self._news:
            self._news = news
            print(news.model_dump_json(), file=self._pipe, flush=True)

    def launch(self) -> object:
        if self._orders.model:
            return self._serve(sources.parse(self._orders.model))
        if sources.default(self._orders.cache) == sources.DEFAULT:
            try:
                return self._serve(sources.DEFAULT)
            except Interrupted:
                raise
            except Problem:
                pass
        return self._serve(sources.STAND_IN, standing_in=True)

    def _serve(self, source: Path | OnHub, standing_in: bool = False) -> object:
        self.tell(label=sources.label(source, standing_in))
        for last_try in (False, True):
            path = self._obtainer.obtain(source)
            machine.check_memory(source.name, path.stat().st_size)
            self.tell(status=f"Loading {source.name}")
            try:
                server = self._load(path)
            except RuntimeError:
                if not _is_damaged(path):
                    raise Problem(f"llama.cpp cannot run {path}.") from None
                if last_try or not path.is_relative_to(self._orders.cache):
                    raise Problem(f"{path} is incomplete, or is not a GGUF file.") from None
                path.unlink()  # ours, so it can be had again
            else:
                break
        identity = f"{path} {path.stat().st_mtime_ns} {self._orders.window}"
        self.tell(status="", address=server.listening_address, identity=identity)
        return server

    def _load(self, path: Path) -> Any:
        import xllamacpp

        params = xllamacpp.CommonParams()
        params.model.path = str(path)
        params.hostnames, params.api_keys = ["127.0.0.1"], [self._orders.key]
        params.ui = params.warmup = False
        params.n_ctx = SLOTS * self._orders.window
        params.n_batch = params.n_ubatch = BATCH_TOKENS
        params.n_parallel, params.n_threads_http = SLOTS, 4
        params.cache_idle_slots = False
        params.cache_ram_mib = 0  # old prompts would fill 8 GB; prefixes are kept on disk instead
        params.slot_save_path = f"{self._orders.states}{os.sep}"
        # Mapped weights would be held twice, once more in the order that the CPU likes.
        params.load_mode = xllamacpp.llama_load_mode.LLAMA_LOAD_MODE_NONE
        params.enable_reasoning = 0  # minutes of thought, at a CPU's pace
        params.verbosity = 1
        threads = self._orders.threads or machine.threads()
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
        # On a CPU, flash attention is slower. Without it, only keys can be kept in eight bits.
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
        with suppress(RuntimeError):  # not every model allows them
            params.cache_type_k = xllamacpp.ggml_type.GGML_TYPE_Q8_0
            return xllamacpp.Server(params)
        params.cache_type_k = xllamacpp.ggml_type.GGML_TYPE_F16
        return xllamacpp.Server(params)


def _is_damaged(path: Path) -> bool:
    import gguf

    try:
        gguf.GGUFReader(path)
    except (ValueError, IndexError):
        return True
    return False


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C stops an answer, not the model
    orders = Orders.model_validate_json(sys.stdin.buffer.readline())
    watcher = threading.Thread(target=_end_with_parent, daemon=True)
    watcher.start()
    launcher = Launcher(orders)
    try:
        orders.states.mkdir(parents=True, exist_ok=True, mode=0o700)
        server = launcher.launch()  # noqa: F841  (it stops when nothing refers to it)
        watcher.join()
    except Problem as problem:
        launcher.tell(error=str(problem))
    except OSError as error:
        launcher.tell(error=f"The model's files cannot be read or written ({error}).")


if __name__ == "__main__":
    main()
