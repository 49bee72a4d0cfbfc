"""How well the citation check tells good citations from bad, beside plain word overlap.

    python -m benchmarks.citations citations.jsonl.gz [--part tuning]

Each line of the file is {id, claim, evidence, set, label}. A citation is flagged when `found` is
false. "Not checked" counts as not flagged, so it is an error on every bad citation.
"""

import argparse
import gzip
import json
import random
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from agent.evidence.citations import check
from agent.evidence.sources import Source
from agent.evidence.words import COMMON_WORDS
from benchmarks.passages import part_of

Pair = tuple[str, str]  # a claim and its evidence
Judge = Callable[[Pair], bool | None]


def dogeared(pair: Pair) -> bool | None:
    claim, evidence = pair
    source = Source(n=1, url="", title="", status="read", text=evidence)
    citations = check(f"{claim} [1]", {1: source})
    return citations[-1].found if citations else None


def overlap(pair: Pair) -> float:
    """The share of the claim's words that the evidence has, less a penalty for missing numbers."""
    claim, evidence = (set(re.findall(r"\w+", text.lower())) - COMMON_WORDS["en"] for text in pair)
    numbers = {word for word in claim if word.isdigit()}
    missing = len(numbers - evidence) / max(1, len(numbers))
    return len(claim & evidence) / max(1, len(claim)) - 0.25 * missing


def fit_baseline(good: list[Pair], bad: list[Pair]) -> Judge:
    """Word overlap, with the threshold that is best for these pairs."""
    high, low = [overlap(pair) for pair in good], [overlap(pair) for pair in bad]
    bar = max(
        high,
        key=lambda t: statistics.mean(s >= t for s in high) + statistics.mean(s < t for s in low),
    )
    return lambda pair: overlap(pair) >= bar


def with_wrong_figure(pairs: list[Pair]) -> list[Pair]:
    """Each claim with a number that its evidence has, changed to another that it has too."""
    rng, changed = random.Random(0), []
    number = re.compile(r"(?<![\w.,])\d{1,4}(?![\w]|[.,]\d)")
    for claim, evidence in pairs:
        offered = set(number.findall(evidence))
        own = [match for match in number.finditer(claim) if match[0] in offered]
        if own:
            old = rng.choice(own)
            others = sorted(n for n in offered if len(n) == len(old[0]) and n not in claim)
            if others:
                new = claim[: old.start()] + rng.choice(others) + claim[old.end() :]
                changed.append((new, evidence))
    return changed


def splits(path: Path, part: str) -> dict[str, tuple[list[Pair], list[Pair]]]:
    rows = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]

    def pairs(name: str, *labels: str) -> list[Pair]:
        return [
            (row["claim"], row["evidence"])
            for row in rows
            if row["set"] == name and row["label"] in labels and part_of(row["id"]) == part
        ]

    def swapped(good: list[Pair]) -> list[Pair]:
        rng = random.Random(0)
        return [(claim, rng.choice([e for _, e in good if e != own])) for claim, own in good]

    wice, expertqa = pairs("wice", "full"), pairs("expertqa", "full")
    return {
        "WiCE, full against none": (wice, pairs("wice", "none")),
        "WiCE, full against swapped": (wice, swapped(wice)),
        "WiCE, full against partial": (wice, pairs("wice", "partial")),
        "WiCE, full against a wrong figure": (wice, with_wrong_figure(wice)),
        "ExpertQA, full against swapped": (expertqa, swapped(expertqa)),
        "ExpertQA, full against the rest": (expertqa, pairs("expertqa", "partial", "incomplete")),
    }


def score(judge: Judge, good: list[Pair], bad: list[Pair]) -> str:
    verdicts = [[judge(pair) for pair in pairs] for pairs in (good, bad)]
    wrongly, rightly = (statistics.mean(v is False for v in group) for group in verdicts)
    unchecked = " | ".join(f"{group.count(None) / len(group):.1%}" for group in verdicts)
    return f"{(1 - wrongly + rightly) / 2:.3f} | {wrongly:.1%} | {rightly:.1%} | {unchecked}"


def speed(pairs: list[Pair]) -> None:
    prose = "\n".join(evidence for _, evidence in pairs)
    answer = " ".join(f"{claim} [1]" for claim, _ in pairs[:10])
    for size in (40_000, 1_500_000):
        text = (prose * (size // len(prose) + 1))[:size]
        start = time.process_time()
        check(answer, {1: Source(n=1, url="", title="", status="read", text=text)})
        print(
            f"ten claims, {size:,} characters: {(time.process_time() - start) * 1000:.0f} ms of CPU"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the citation check.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["held-out", "tuning"], default="held-out")
    options = parser.parse_args()
    tuning, measured = splits(options.data, "tuning"), splits(options.data, options.part)
    print("| Split | Good, bad | Method | Balanced accuracy | Flagged: good | bad ", end="")
    print("| Not checked: good | bad |")
    for name, (good, bad) in measured.items():
        for method, judge in {"Dogeared": dogeared, "overlap": fit_baseline(*tuning[name])}.items():
            print(f"| {name} | {len(good)}, {len(bad)} | {method} | {score(judge, good, bad)} |")
    speed(measured["WiCE, full against none"][0])


if __name__ == "__main__":
    main()
