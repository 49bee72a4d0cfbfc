"""What DOGEARED_MODEL names, and where its file is kept."""

import re
from dataclasses import dataclass
from pathlib import Path

from agent.errors import Problem

_ON_HUB = re.compile(
    r"(?:(?:https://)?(?:huggingface|hf)\.co/)?(?P<repository>\w[\w.-]*/\w[\w.-]*)"
    r"(?:(?:/(?:blob|resolve)/main/|[/: ])(?P<file>\w[\w./-]*))?/?"
)
_LATER_PART = re.compile(r"-(?!00001)\d{5}-of-\d{5}")


@dataclass(frozen=True)
class OnHub:
    repository: str
    file: str = ""  # a GGUF's name, or a part of it such as Q8_0

    @property
    def name(self) -> str:
        return re.sub(r"(?i)[-_.]gguf$", "", self.repository.partition("/")[2])

    def folder(self, cache: Path) -> Path:
        return cache / "models" / re.sub(r"[/:]", "--", f"{self.repository}/{self.file}".strip("/"))

    def kept(self, cache: Path) -> Path | None:
        """A GGUF gets its name only once it is whole."""
        found = sorted(self.folder(cache).glob("*.gguf"))
        return found[0] if found and not _LATER_PART.search(found[0].name) else None


DEFAULT = OnHub("ibm-granite/granite-4.1-3b-GGUF", "granite-4.1-3b-Q4_K_M.gguf")
STAND_IN = OnHub("HuggingFaceTB/SmolLM2-1.7B-Instruct")


def parse(setting: str) -> Path | OnHub:
    path = Path(setting.strip()).expanduser()
    if path.exists():
        return path.resolve()
    named = _ON_HUB.fullmatch(setting.strip())
    if not named or named["repository"].lower().endswith(".gguf"):
        raise Problem(
            f"DOGEARED_MODEL is {setting}, which is no file or folder here, and no hub "
            "repository (owner/name)."
        )
    return OnHub(named["repository"], named["file"] or "")


def default(cache: Path) -> OnHub:
    """Once the stand-in is here, it is used without asking the hub again."""
    return STAND_IN if STAND_IN.kept(cache) and not DEFAULT.kept(cache) else DEFAULT


def label(source: Path | OnHub, standing_in: bool = False) -> str:
    instead = f", since {DEFAULT.name} could not be had" if standing_in else ""
    return f"{source.name.removesuffix('.gguf')} (embedded{instead})"


def choose_gguf(names: list[str], wanted: str = "") -> list[str]:
    """The files of one model, which may be split into parts. Four bits suit a CPU best."""
    models = [n for n in sorted(names) if n.lower().endswith(".gguf") and "mmproj" not in n.lower()]
    fitting = [wanted] if wanted in models else [n for n in models if wanted.lower() in n.lower()]
    for precision in ("q4_k_m", "q4", "q5", "q6", "q8", ""):
        if chosen := next((name for name in fitting if precision in name.lower()), None):
            return [name for name in models if _whole(name) == _whole(chosen)]
    return []


def _whole(name: str) -> str:
    return re.sub(r"-\d{5}-of-\d{5}", "", name)
