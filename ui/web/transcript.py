"""A turn's events as HTML. The live page and the reloaded page both come from `parts`."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from itertools import groupby

from markupsafe import Markup

from agent import events
from agent.events import (
    ApprovalAnswered,
    ApprovalAsked,
    Notice,
    Plan,
    Question,
    Reply,
    SourceFound,
    Status,
    Suggestions,
    ToolFinished,
    ToolStarted,
    only,
)
from agent.store.turns import StoredTurn
from agent.views import Code, View
from ui import labels
from ui.web import markdown
from ui.web.render import render
from ui.web.viewer import Viewer


@dataclass
class Step:
    started: ToolStarted
    finished: ToolFinished | None
    inner: list["Step"] = field(default_factory=list)


def whole(viewer: Viewer, turn: StoredTurn, undoable: Collection[str] | None = None) -> Markup:
    return render("turn", "turn", id=turn.id, done=turn.done, parts=parts(viewer, turn, undoable))


def parts(
    viewer: Viewer, turn: StoredTurn, undoable: Collection[str] | None = None
) -> dict[str, Markup]:
    """In the order shown. With no `undoable`, no change has been undone yet."""
    log, done = turn.log, turn.done
    order = {started.id: n for n, started in enumerate(only(ToolStarted, log))}
    finished = sorted(only(ToolFinished, log), key=lambda step: order[step.id])
    answered = {answer.id for answer in only(ApprovalAnswered, log)}
    cards = {found.source.n: found.source for found in only(SourceFound, log)}
    thoughts = [reply.reasoning for reply in [*only(Reply, log), events.draft(log)]]
    shown: list[View] = [v for step in finished for v in step.views if not isinstance(v, Code)]
    suggestions = only(Suggestions, log)
    html = {
        "question": render("turn", "question", asked=only(Question, log)[0]),
        "steps": render(
            "turn",
            "steps",
            line=labels.steps(log),
            tree=_tree(only(ToolStarted, log), finished),
            reasoning="\n\n".join(filter(None, thoughts)),
        ),
        "plan": render(
            "turn",
            "plan",
            questions={key: text for plan in only(Plan, log) for key, text in plan.steps.items()},
            outcomes={step.id: step.ok for step in finished},
        ),
        "sources": render("turn", "sources", cards=done.sources if done else list(cards.values())),
        "answer": answer(turn),
        "views": viewer.views(shown),
        "notes": render(
            "turn",
            "notes",
            changes=[step for step in finished if step.change],
            undoable=undoable,
            notices=list(dict.fromkeys(notice.text for notice in only(Notice, log))),
            approvals=[asked for asked in only(ApprovalAsked, log) if asked.id not in answered],
            done=done,
        ),
        "footer": render(
            "turn",
            "footer",
            done=done,
            status=log[-1].text if isinstance(log[-1], Status) else "",
            suggestions=suggestions[-1].questions if suggestions else [],
        ),
    }
    return {name: part.strip() for name, part in html.items()}  # the page hides empty parts


def answer(turn: StoredTurn) -> Markup:
    done = turn.done
    if done is None:
        return markdown.to_html(events.answer(turn.log)).strip()
    sources = {source.n: source for source in done.sources}
    markers = {
        span: render("turn", "marker", citations=list(citations), sources=sources).strip()
        for span, citations in groupby(done.citations, lambda c: (c.start, c.end))
    }
    return markdown.to_html(done.answer, markers, done.links)


def changes(turns: Iterable[StoredTurn]) -> list[str]:
    return [step.change for turn in turns for step in only(ToolFinished, turn.log) if step.change]


def _tree(started: list[ToolStarted], finished: list[ToolFinished]) -> list[Step]:
    results = {result.id: result for result in finished}
    steps = {start.id: Step(start, results.get(start.id)) for start in started}
    for step in steps.values():
        if step.started.parent in steps:
            steps[step.started.parent].inner.append(step)
    return [step for step in steps.values() if step.started.parent not in steps]
