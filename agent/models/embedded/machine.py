"""What this computer has to spare. A container sees its host's totals, but gets only its share."""

import math
import shutil
from pathlib import Path

import psutil

from agent.errors import Problem

_LIMITS = Path("/sys/fs/cgroup")
MOST_THREADS = 8  # beyond this, memory is the bottleneck
WORKING_BYTES = 1_300_000_000  # the prompt's state, beside a model of a billion weights or more


def threads() -> int:
    process = psutil.Process()
    counts = [MOST_THREADS, psutil.cpu_count(logical=False) or MOST_THREADS]
    if hasattr(process, "cpu_affinity"):
        counts.append(len(process.cpu_affinity()))
    if len(quota := _limit("cpu.max")) == 2:
        counts.append(math.ceil(quota[0] / quota[1]))
    return min(counts)


def check_memory(name: str, model_bytes: int) -> None:
    needed = model_bytes + min(WORKING_BYTES, 2 * model_bytes)
    free = min([psutil.virtual_memory().available, *_limit("memory.max")])
    if needed > free:
        raise Problem(f"{name} needs {size(needed)} of memory, and only {size(free)} is free.")


def check_disk(name: str, folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise Problem(
            f"{name} needs {size(needed)} of disk space, and only {size(free)} is free; "
            "DOGEARED_CACHE_DIR can name a folder on another disk."
        )


def size(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def _limit(name: str) -> list[int]:
    file = _LIMITS / name
    words = file.read_text().split() if file.exists() else []
    return [int(word) for word in words if word.isdigit()]
