"""Downloads from the Hugging Face hub. Its own client cannot resume after the program ends."""

import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub as hub
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from agent.errors import Problem

ANSWER_SECONDS = 10
STALL_SECONDS = 60
TRIES = 3


@dataclass(frozen=True)
class File:
    repository: str
    name: str
    size: int
    etag: str  # a large file's SHA-256

    def partial(self, folder: Path) -> Path:
        # The tag keeps the start of one version from being joined to the end of another.
        return folder / f"{hashlib.sha256((self.name + self.etag).encode()).hexdigest()[:16]}.part"

    def target(self, folder: Path) -> Path:
        return folder / Path(self.name).name

    def missing(self, folder: Path) -> int:
        """Bytes still to be fetched."""
        have = [path for path in (self.target(folder), self.partial(folder)) if path.exists()]
        return self.size - (have[0].stat().st_size if have else 0)


def names(repository: str) -> list[str]:
    with _asking(repository):
        info = hub.model_info(repository, timeout=ANSWER_SECONDS)
    return [file.rfilename for file in info.siblings or []]


def describe(repository: str, name: str) -> File:
    with _asking(repository):
        found = hub.get_hf_file_metadata(hub.hf_hub_url(repository, name), timeout=ANSWER_SECONDS)
    return File(repository, name, found.size or 0, found.etag or "")


def already_here(repository: str, name: str) -> Path | None:
    """The copy that another program has downloaded, if there is one."""
    found = hub.try_to_load_from_cache(repository, name)
    return Path(found) if isinstance(found, str) else None


def download(file: File, folder: Path, progress: Callable[[], None]) -> None:
    partial = file.partial(folder)
    for attempt in range(TRIES):
        if file.target(folder).exists():
            return
        try:
            if not partial.exists() or file.missing(folder) > 0:
                _fetch_rest(file, partial, progress)
        except Problem:
            if attempt == TRIES - 1:
                raise
            time.sleep(attempt)
            continue
        if _is_intact(file, partial):
            partial.replace(file.target(folder))
            return
        partial.unlink()
    raise Problem(f"The hub's copy of {file.name} arrived damaged.")


def _fetch_rest(file: File, partial: Path, progress: Callable[[], None]) -> None:
    with partial.open("ab", buffering=0) as out, _asking(file.repository):
        headers = build_hf_headers() | ({"Range": f"bytes={out.tell()}-"} if out.tell() else {})
        url = hub.hf_hub_url(file.repository, file.name)
        with hub.get_session().stream("GET", url, headers=headers, timeout=STALL_SECONDS) as reply:
            hub.hf_raise_for_status(reply)
            if reply.status_code != 206:  # a mirror may ignore the range
                out.truncate(0)
            for chunk in reply.iter_bytes():
                out.write(chunk)
                progress()


def _is_intact(file: File, partial: Path) -> bool:
    if len(file.etag) != 64:
        return file.size in (0, partial.stat().st_size)
    with partial.open("rb") as data:
        return hashlib.file_digest(data, "sha256").hexdigest() == file.etag


@contextmanager
def _asking(repository: str) -> Iterator[None]:
    try:
        yield
    except HfHubHTTPError as error:
        status = error.response.status_code
        raise Problem(f"The hub will not serve {repository} (HTTP {status}).") from None
    except Exception as error:
        if isinstance(error, OSError) and error.errno:  # the disk, not the network
            raise
        kind = type(error).__name__
        raise Problem(f"The hub could not be reached for {repository} ({kind}).") from None
