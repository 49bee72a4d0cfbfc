"""A measured row, its verdict, and the chart of them all."""

import math
from dataclasses import dataclass
from html import escape
from statistics import median

from benchmarks.rig.report import amount

HEADER = ["Measure", "Dogeared", "Peers", "Peer ÷ Dogeared", "Target", "Result"]


@dataclass
class Row:
    """Less is better. `target` is the least ratio to the best peer or, with no peers, a limit."""

    measure: str
    unit: str
    ours: float
    peers: dict[str, float]
    target: float | None = None
    errors: int = 0

    @property
    def ratio(self):
        return min(self.peers.values()) / self.ours

    @property
    def met(self):
        return not self.errors and (
            self.ratio >= self.target if self.peers else self.ours < self.target
        )

    def cells(self):
        ours = amount(self.ours, self.unit) + (f", {self.errors} errors" if self.errors else "")
        peers = ", ".join(f"{name} {amount(n, self.unit)}" for name, n in self.peers.items())
        cells = [self.measure, ours, peers, _times(self.ratio) if self.peers else ""]
        if self.target is None:
            return [*cells, "", ""]
        target = f"{self.target:g}×" if self.peers else f"under {amount(self.target, self.unit)}"
        return [*cells, target, "met" if self.met else "**missed**"]


def interleaved(runs, trials):
    """Each named trial's median. They take turns, so that a busy minute falls on all alike."""
    rounds = [{name: trial() for name, trial in trials.items()} for _ in range(runs)]
    return {name: median(results[name] for results in rounds) for name in trials}


def chart(rows):
    """Dogeared's figure as a share of the best peer's, with a tick at the target."""
    rows = [row for row in rows if row.peers and row.target]
    left, step = 370, 26
    peer = 340 / max(1, *(1 / min(row.ratio, row.target) for row in rows))
    height = step * len(rows) + 66
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 830 {height}" '
        'font-family="sans-serif" font-size="13" fill="#222">',
        f'<rect width="830" height="{height}" fill="#fff"/>',
        '<text x="12" y="24" font-weight="bold">Dogeared (colour) against the best peer (grey). '
        "Shorter is better, and the tick is the target.</text>",
    ]
    for index, row in enumerate(rows):
        y, colour = 46 + index * step, "#2a6f97" if row.met else "#c8553d"
        label = escape(row.measure.replace("`", ""))
        parts += [
            f'<text x="{left - 10}" y="{y + 13}" text-anchor="end">{label}</text>',
            f'<rect x="{left}" y="{y}" width="{peer:.0f}" height="17" fill="#ddd"/>',
            f'<rect x="{left}" y="{y + 3}" width="{peer / row.ratio:.0f}" height="11" '
            f'fill="{colour}"/>',
            f'<path d="M{left + peer / row.target:.0f} {y - 2}v21" stroke="#222"/>',
            f'<text x="720" y="{y + 13}">{_times(row.ratio)} '
            f"{'met' if row.met else 'missed'}</text>",
        ]
    return "\n".join([*parts, "</svg>\n"])


def _times(ratio):
    """Rounded down, so that a near miss never reads as its target."""
    return f"{math.floor(ratio * 100) / 100:.2f}×"
