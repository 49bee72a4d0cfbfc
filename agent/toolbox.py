"""Finding tools in folders."""

import importlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from types import ModuleType

from agent.errors import Problem
from agent.settings import ROOT
from agent.tool import Tool


@dataclass
class Toolbox:
    tools: dict[str, Tool] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)  # a sentence for each thing skipped

    def add(self, tool: Tool, origin: str) -> None:
        if self.tools.setdefault(tool.name, tool) is not tool:
            self.failures.append(f"{origin} was skipped: there is already a tool {tool.name}.")


def discover(more: Path | None, wanted: str | None = None) -> Toolbox:
    """Load tools/ and the owner's folder. With `wanted`, load only what defines that tool."""
    packages = {"tools": ROOT / "tools"}
    if more:
        packages[_as_package(more.expanduser())] = more.expanduser()
    toolbox = Toolbox()
    for package, folder in packages.items():
        for path in _capabilities(folder):
            if wanted and not _defines(path, wanted):
                continue
            try:
                module = importlib.import_module(f"{package}.{path.stem}")
            except (Exception, SystemExit) as error:
                toolbox.failures.append(f"{path} was skipped: {type(error).__name__}: {error}")
                continue
            for member in vars(module).values():
                if isinstance(member, Tool):
                    toolbox.add(member, f"A tool in {path}")
    return discover(more) if wanted and wanted not in toolbox.tools else toolbox


def _as_package(folder: Path) -> str:
    """A private package, so that the owner's json.py cannot hide the standard library's."""
    if not folder.is_dir():
        raise Problem(f"DOGEARED_TOOLS_DIR names {folder}, which is not a folder.")
    name = "owner_tools_" + sha256(bytes(folder.resolve())).hexdigest()[:8]
    sys.modules.setdefault(name, ModuleType(name)).__path__ = [str(folder)]
    return name


def _capabilities(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        is_python = path.suffix == ".py" or (path / "__init__.py").is_file()
        if is_python and not path.name.startswith(("_", ".")):
            yield path


def _defines(path: Path, name: str) -> bool:
    files = path.rglob("*.py") if path.is_dir() else [path]
    return any(f"def {name}(".encode() in file.read_bytes() for file in files)
