"""The words that the page, the terminal and exports all use for the same things."""

from collections import Counter

from agent.events import (
    STOPPED,
    Citation,
    Done,
    Event,
    Plan,
    SourceFound,
    ToolFinished,
    ToolStarted,
    only,
)

STATUS = {"read": "read", "snippet": "snippet only", "failed": "failed"}


def verdict(citation: Citation) -> str:
    if citation.related:
        return "related passage"
    return {True: "passage found", False: "not found in this source", None: "not checked"}[
        citation.found
    ]


def step(started: ToolStarted, finished: ToolFinished | None) -> str:
    name = started.name.replace("_", " ").capitalize()
    if finished is None:
        return name
    if finished.text == STOPPED:
        return f"{name} stopped"
    return finished.summary or (name if finished.ok else f"{name} failed")


def steps(log: list[Event]) -> str:
    """One line for a turn's steps: "Searched 3 queries, read 4 pages, 1.2 s"."""
    finished = {event.id: event for event in only(ToolFinished, log)}
    planned = {key for plan in only(Plan, log) for key in plan.steps}
    top = [s for s in only(ToolStarted, log) if s.parent is None and s.id not in planned]
    counts = Counter(step(event, finished.get(event.id)) for event in top)
    parts = [label if n == 1 else f"{label} ×{n}" for label, n in counts.items()]
    if planned:
        researched = sum(key in finished and finished[key].ok for key in planned)
        read = {found.source.n for found in only(SourceFound, log) if found.source.status == "read"}
        pages = "1 page" if len(read) == 1 else f"{len(read)} pages"
        parts.append(f"Researched {researched} of {len(planned)} questions, read {pages}")
    line = " · ".join(parts)
    return f"{line}, {done[0].seconds:.1f} s" if line and (done := only(Done, log)) else line


def cost(done: Done) -> str:
    tokens = f"{done.usage.input:,} tokens in, {done.usage.output:,} out"
    return f"{done.seconds:.1f} s · {tokens}" if done.usage.total else f"{done.seconds:.1f} s"


def footnotes(done: Done) -> list[str]:
    """The sources, then whatever the reader should doubt."""
    lines = [
        f"[{source.n}] {source.title} {source.url} ({STATUS[source.status]})"
        for source in done.sources
    ]
    for citation in done.citations:
        if citation.found is not True and not citation.related:
            why = f" ({citation.reason})" if citation.reason else ""
            lines.append(f"! [{citation.n}] {verdict(citation)}{why}: {citation.claim}")
    return lines + [f"! No tool returned this link: {link}" for link in done.unknown_links]
