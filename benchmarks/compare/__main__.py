"""Measure Dogeared beside its peers, and write the table and chart in docs/performance.md."""

import argparse
import re
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.compare import research, scene, serving, starting
from benchmarks.compare.rows import HEADER, chart
from benchmarks.rig import report
from benchmarks.rig.browser import chromium
from benchmarks.rig.model import PacedModel
from benchmarks.rig.processes import PEERS, PEERS_PYTHON

PARTS = {
    "research": research.measure,
    "cpu": serving.cpu,
    "visitors": serving.visitors,
    "stop": serving.stop,
    "tool": starting.tool,
    "launch": starting.launch,
    "memory": serving.memory,
}


@dataclass
class Bench:
    browser: object
    articles: list
    runs: int
    quick: bool
    model: PacedModel | None = None  # a new one for each part
    notes: list = field(default_factory=list)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.compare", description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="print, and write nothing")
    parser.add_argument("--quick", action="store_true", help="one small run; writes nothing")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--pages", type=Path, help="gzipped JSON lines: html, truth, page_type")
    options = parser.parse_args()
    if not PEERS_PYTHON.exists():
        sys.exit("The peers are not installed. Run `make bench`.")

    machine, rows = report.machine(), []
    articles = scene.real_articles(options.pages) if options.pages else scene.generated_articles()
    with chromium() as browser:
        bench = Bench(browser, articles, 1 if options.quick else options.runs, options.quick)
        for name in options.only or PARTS:
            started = time.monotonic()
            with PacedModel() as bench.model:
                rows += PARTS[name](bench)
            print(f"{name} took {time.monotonic() - started:.0f} s", file=sys.stderr)

    pins = (PEERS / "requirements.txt").read_text()
    versions = re.findall(r"^(gradio|pydantic-ai-slim|smolagents)==(\S+)", pins, re.MULTILINE)
    notes = [
        f"Medians of {bench.runs} on {machine}.",
        f"Pages come from {len(articles)} {'real' if options.pages else 'generated'} articles.",
        f"Peers: {', '.join(map(' '.join, versions))}.",
        *bench.notes,
    ]
    table = report.table(HEADER, [row.cells() for row in rows])
    text = "\n".join([table, "", *(f"- {note}" for note in notes)])
    print(text)
    if not (options.only or options.quick):
        report.publish("compare", text)
        report.PAGE.with_suffix(".svg").write_text(chart(rows))


if __name__ == "__main__":
    main()
