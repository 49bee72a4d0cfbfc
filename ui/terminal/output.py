"""Small things that every command's output needs."""

import os
import re
import sys
from functools import cache
from itertools import count
from pathlib import Path
from typing import TextIO

from agent import views
from agent.runtime import Runtime
from agent.visitor import OWNER

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """Text from a page or a model must not carry commands to the terminal."""
    return _CONTROLS.sub("", text)


@cache
def claim_stdout() -> TextIO:
    """Keep a pipe for `say`. What tools and their child processes print then goes to stderr."""
    if sys.stdout.isatty():
        return sys.stdout
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "w", encoding="utf-8", errors="replace")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    sys.stdout = sys.stderr
    return pipe


def say(text: str, end: str = "\n") -> None:
    print(text, end=end, file=claim_stdout(), flush=True)


def warn(text: str) -> None:
    print(plain(text), file=sys.stderr, flush=True)


def save_file(runtime: Runtime, view: views.View) -> None:
    """Put a picture or an export in the working folder, never over another file."""
    if isinstance(view, views.Image | views.Download):
        name = Path(Path(view.name).name)
        numbered = (name.with_stem(f"{name.stem}-{n}") if n > 1 else name for n in count(1))
        path = next(path for path in numbered if not path.exists())
        path.write_bytes(runtime.store.files.get(OWNER, view.file).data)
        warn(f"Saved {path}")
