"""Keeps the model's state after reading its examples, which takes a CPU most of a minute."""

import asyncio
import hashlib
import json
import logging
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import openai

from agent.ids import new_id
from agent.models import Message
from agent.models.embedded.worker import CHOOSING

logger = logging.getLogger(__name__)

MOST_BYTES = 1_500_000_000


class Prefixes:
    """All of this only saves time: the server compares each prompt with the state that it has."""

    def __init__(self, address: str, key: str, identity: str, folder: Path) -> None:
        self._http = openai.DefaultAsyncHttpxClient(
            base_url=address,
            # The server hangs up after a stream without saying so, so no connection is reused.
            headers={"Authorization": f"Bearer {key}", "Connection": "close"},
            timeout=None,
            trust_env=False,
        )
        self._identity = identity
        self._folder = folder
        self._loaded: Path | None = None

    async def load(self, prefix: list[Message], progress: Callable[[float], None]) -> None:
        """Leave the server having read these messages. Only they are saved, nobody's words."""
        messages = [{"role": message.role, "content": message.text} for message in prefix]
        name = hashlib.sha256(json.dumps([self._identity, messages]).encode()).hexdigest()[:24]
        file = self._folder / f"{name}.state"
        if file == self._loaded:
            return
        self._loaded = None
        if file.exists() and await self._slot("restore", file):
            file.touch()
        else:
            await self._read([*messages, {"role": "user", "content": ""}], progress)
            await self._save(file)
        self._loaded = file

    def forget(self) -> None:
        """The server is about to read some other prompt."""
        self._loaded = None

    async def close(self) -> None:
        await self._http.aclose()

    async def _read(
        self, messages: list[dict[str, str]], progress: Callable[[float], None]
    ) -> None:
        body = {"messages": messages, "max_tokens": 1, "id_slot": CHOOSING}
        body |= {"stream": True, "return_progress": True}
        with suppress(Exception):  # the request that follows will say what is wrong
            async with self._http.stream("POST", "/v1/chat/completions", json=body) as response:
                async for line in response.aiter_lines():
                    if '"prompt_progress"' in line:
                        counts = json.loads(line.removeprefix("data:"))["prompt_progress"]
                        progress(counts["processed"] / counts["total"])

    async def _save(self, file: Path) -> None:
        partial = self._folder / f"{new_id()}.part"
        try:
            if self._has_room() and await self._slot("save", partial):
                partial.replace(file)
        finally:
            partial.unlink(missing_ok=True)
        await asyncio.to_thread(self._forget_oldest)

    async def _slot(self, action: str, file: Path) -> bool:
        try:
            path = f"/slots/{CHOOSING}?action={action}"
            (await self._http.post(path, json={"filename": file.name})).raise_for_status()
        except Exception:
            logger.warning("a saved prompt failed", extra={"action": action}, exc_info=True)
            return False
        return True

    def _has_room(self) -> bool:
        return self._folder.is_dir() and shutil.disk_usage(self._folder).free > 2 * MOST_BYTES

    def _forget_oldest(self) -> None:
        with suppress(OSError):  # another process may be doing the same
            total = 0
            for file in sorted(self._folder.iterdir(), key=lambda file: -file.stat().st_mtime):
                total += file.stat().st_size
                if total > MOST_BYTES:
                    file.unlink()
