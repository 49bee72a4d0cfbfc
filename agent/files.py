"""Files that people attach and tools make."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from agent.errors import Problem

# As a tool's argument, this gets a file picker in the page's forms.
FileName = Annotated[str, Field(json_schema_extra={"format": "file"})]

_PICTURE_SIGNATURES = {
    "image/png": (0, b"\x89PNG\r\n"),
    "image/jpeg": (0, b"\xff\xd8\xff"),
    "image/gif": (0, b"GIF8"),
    "image/webp": (8, b"WEBP"),
}


@dataclass(frozen=True)
class File:
    name: str
    data: bytes

    @property
    def picture_type(self) -> str | None:
        """The media type, if the bytes are a picture that models and browsers take safely."""
        for media_type, (offset, signature) in _PICTURE_SIGNATURES.items():
            if self.data.startswith(signature, offset):
                return media_type
        return None


def read_path(path: str | Path, limit_mb: int) -> File:
    """A file that the owner named in the terminal."""
    path = Path(path).expanduser()
    try:
        if path.stat().st_size > limit_mb * 2**20:
            raise Problem(f"{path.name} is over the limit of {limit_mb} MB.")
        return File(path.name, path.read_bytes())
    except OSError as error:
        raise Problem(f"Cannot read {path}: {error.strerror}.") from error
