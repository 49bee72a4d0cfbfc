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
Verdicts = list[bool | None]

MOST_FLAGGED = 0.08  # of good citations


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


def fit_baseline(good: list[Pair], bad: list[Pair], most_flagged: float = 1) -> Judge:
    """Word overlap, with the best threshold that flags at most a share of these good pairs."""
    high, low = [overlap(pair) for pair in good], [overlap(pair) for pair in bad]

    def below(scores: list[float], bar: float) -> float:
        return sum(score < bar for score in scores) / len(scores)

    allowed = [bar for bar in high if below(high, bar) <= most_flagged]
    best = max(allowed, key=lambda bar: below(low, bar) - below(high, bar))
    return lambda pair: overlap(pair) >= best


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


def accuracy(good: Verdicts, bad: Verdicts) -> float:
    """Balanced accuracy."""
    return (1 - good.count(False) / len(good) + bad.count(False) / len(bad)) / 2


def lead(ours: list[Verdicts], theirs: list[Verdicts]) -> str:
    """A 95% bootstrap interval for the difference in accuracy on the same pairs."""
    rng, differences = random.Random(0), []
    for _ in range(2000):
        drawn = [rng.choices(range(len(group)), k=len(group)) for group in ours]
        first, second = (
            accuracy(*([group[i] for i in draw] for group, draw in zip(both, drawn, strict=True)))
            for both in (ours, theirs)
        )
        differences.append(first - second)
    low, *_, high = statistics.quantiles(differences, n=40)
    return f"{low:+.2f} to {high:+.2f}"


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
    print("| Split | Good, bad | Method | Balanced accuracy | Flagged: good, bad ", end="")
    print("| Not checked: good, bad | Dogeared's lead |")
    for name, (good, bad) in measured.items():
        judges = {
            "Dogeared": dogeared,
            "overlap": fit_baseline(*tuning[name]),
            f"overlap held to {MOST_FLAGGED:.0%}": fit_baseline(*tuning[name], MOST_FLAGGED),
        }
        results = {
            m: [list(map(judge, good)), list(map(judge, bad))] for m, judge in judges.items()
        }
        for method, both in results.items():
            counts = (", ".join(str(group.count(v)) for group in both) for v in (False, None))
            interval = "" if method == "Dogeared" else lead(results["Dogeared"], both)
            cells = [name, f"{len(good)}, {len(bad)}", method, f"{accuracy(*both):.3f}", *counts]
            print(f"| {' | '.join(cells)} | {interval} |")
    speed(measured["WiCE, full against none"][0])


if __name__ == "__main__":
    main()
