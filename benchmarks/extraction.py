"""Main-content extraction beside trafilatura: `python -m benchmarks.extraction PAGES.jsonl.gz`.

Each line of PAGES is an object with `id`, `page_type`, `html` and `truth`. A hash of the id splits
the pages in two. The rules were tuned on one half, and the other is reported by default.
"""

import argparse
import gzip
import hashlib
import json
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median, quantiles
from typing import NamedTuple

import trafilatura

from tools.web.reading._parsers.document import Unreadable
from tools.web.reading._parsers.formats import parse

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
IDEOGRAPH = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
ADDRESS = r"\((?:\\.|\([^()\n]*\)|[^\\()\n])*\)"
PICTURE_OR_ADDRESS = re.compile(rf"!\[[^][]*\]{ADDRESS}|(?<=\]){ADDRESS}")


class Result(NamedTuple):
    precision: float
    recall: float
    f1: float
    milliseconds: float


def shingles(text: str) -> Counter[str]:
    """Every run of four words, ignoring Markdown's pictures and link addresses."""
    spaced = IDEOGRAPH.sub(r" \g<0> ", PICTURE_OR_ADDRESS.sub(" ", text).casefold())
    words = re.findall(r"[^\W_]+", spaced)
    starts = range(max(1, len(words) - 3)) if words else ()
    return Counter(" ".join(words[start : start + 4]) for start in starts)


def score(text: str, truth: str) -> tuple[float, float, float]:
    """Precision, recall and F1."""
    found, wanted = shingles(text), shingles(truth)
    right = (found & wanted).total()
    if not right:
        return (0, 0, 0) if found or wanted else (1, 1, 1)
    return right / found.total(), right / wanted.total(), 2 * right / (found + wanted).total()


def dogeared(html: bytes) -> str:
    try:
        return parse(html, "text/html; charset=utf-8").text
    except Unreadable:
        return ""


def baseline(html: bytes) -> str:
    return trafilatura.extract(html) or ""


def pages(path: Path, half: str) -> Iterator[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for page in map(json.loads, lines):
            held_out = hashlib.sha256(page["id"].encode()).digest()[0] % 2
            if half in ("both", "held-out" if held_out else "tuning"):
                yield page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--half", choices=["held-out", "tuning", "both"], default="held-out")
    args = parser.parse_args()

    results: defaultdict[tuple[str, str], list[Result]] = defaultdict(list)
    for page in pages(args.pages, args.half):
        html = page["html"].encode()
        for name, extract in (("Dogeared", dogeared), ("trafilatura", baseline)):
            start = time.process_time()
            text = extract(html)
            spent = 1000 * (time.process_time() - start)
            for kind in ("all", page["page_type"]):
                results[kind, name].append(Result(*score(text, page["truth"]), spent))

    print("type           extractor    pages  precision  recall     F1  median ms  95% ms")
    for (kind, name), rows in sorted(results.items()):
        precision, recall, f1, times = zip(*rows, strict=True)
        slow = quantiles(times, n=20, method="inclusive")[-1] if len(times) > 1 else times[0]
        print(
            f"{kind:<14} {name:<12} {len(rows):>5} {fmean(precision):>10.3f} {fmean(recall):>7.3f}"
            f" {fmean(f1):>6.3f} {median(times):>10.1f} {slow:>7.1f}"
        )


if __name__ == "__main__":
    main()
