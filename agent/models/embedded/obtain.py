"""Gets a model's GGUF file: finds it, or downloads and converts it. Blocks."""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from agent.errors import Problem
from agent.models.embedded import machine
from agent.models.embedded.sources import OnHub, choose_gguf

_FOR_CONVERSION = re.compile(
    r"(config|tokenizer|tokenizer_config)\.json|chat_template\.jinja|model[\w-]*\.safetensors"
)


class Interrupted(Problem):
    """The model can be had, so it is worth another try, rather than another model."""


@dataclass(frozen=True)
class Obtainer:
    cache: Path
    report: Callable[[str], None]

    def obtain(self, source: Path | OnHub) -> Path:
        if isinstance(source, Path):
            return self._from_disk(source)
        with self._alone(folder := source.folder(self.cache)):
            if not source.kept(self.cache):
                self._from_hub(source, folder)
            shutil.rmtree(folder / "download", ignore_errors=True)
        kept = source.kept(self.cache)
        assert kept
        return kept

    def _from_disk(self, path: Path) -> Path:
        if path.is_file() and path.suffix != ".safetensors":
            return path
        path = path if path.is_dir() else path.parent
        if chosen := choose_gguf([file.name for file in path.iterdir()]):
            return path / chosen[0]
        weights = sorted(path.glob("model*.safetensors"))
        if not weights:
            raise Problem(f"{path} holds no GGUF file, and no model.safetensors.")
        version = repr([(file, file.stat().st_mtime) for file in weights]).encode()
        folder = self.cache / "models" / hashlib.sha256(version).hexdigest()[:16]
        with self._alone(folder):
            if not (folder / "converted.gguf").exists():
                self._check_room(path.name, folder, sum(f.stat().st_size for f in weights), 0)
                self._convert(path.name, path, folder)
        return folder / "converted.gguf"

    def _from_hub(self, source: OnHub, folder: Path) -> None:
        from agent.models.embedded import convert, hub

        self.report(f"Looking for {source.name}")
        work = folder / "download"
        work.mkdir(exist_ok=True)
        listed = hub.names(source.repository)
        ggufs = choose_gguf(listed, source.file)
        wanted = ggufs or [name for name in listed if _FOR_CONVERSION.fullmatch(name)]
        if not ggufs and (source.file or not any(n.endswith(".safetensors") for n in wanted)):
            raise Problem(f"{source.repository} has no GGUF file {source.file}".strip() + ".")
        files = [hub.describe(source.repository, name) for name in wanted]
        for file in files:
            if copy := hub.already_here(file.repository, file.name):
                _link(copy, file.target(work))
        total = sum(file.size for file in files)

        def left() -> int:
            return sum(file.missing(work) for file in files)

        def progress() -> None:
            share = (total - left()) / max(total, 1)
            self.report(f"Downloading {source.name}: {share:.0%} of {machine.size(total)}")

        def fetch(suffix: str) -> None:
            for file in files:
                try:
                    if file.name.lower().endswith(suffix):
                        hub.download(file, work, progress)
                except Problem as problem:
                    if file.partial(work).exists() and file.missing(work) < file.size:
                        raise Interrupted(f"{problem} Ask again to resume the download.") from None
                    raise

        if ggufs:
            machine.check_memory(source.name, total)
            machine.check_disk(source.name, folder, left())
            fetch("")
            for file in reversed(files):  # the first part shows that all are there
                file.target(work).replace(file.target(folder).with_suffix(".gguf"))
        else:
            self._check_room(source.name, folder, total, left())
            fetch(".json")
            convert.check(work)
            fetch("")
            self._convert(source.name, work, folder)

    def _check_room(self, name: str, folder: Path, weights: int, to_fetch: int) -> None:
        from agent.models.embedded import convert

        converted = convert.converted_bytes(weights)
        machine.check_memory(name, converted)
        machine.check_disk(name, folder, to_fetch + converted)

    def _convert(self, name: str, weights: Path, folder: Path) -> None:
        from agent.models.embedded import convert

        partial = folder / "converted.part"
        convert.convert(
            weights, partial, lambda done: self.report(f"Converting {name}: {done:.0%}")
        )
        partial.replace(folder / "converted.gguf")

    @contextmanager
    def _alone(self, folder: Path) -> Iterator[None]:
        """The lock goes with its process, so a crash leaves none behind."""
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / "lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            self.report("Waiting for another Dogeared to fetch the model")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()


def _link(copy: Path, target: Path) -> None:
    """A second name for a file costs no space. Across disks there can be none, so it is fetched."""
    with suppress(OSError):
        target.hardlink_to(copy.resolve())
