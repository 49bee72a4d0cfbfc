"""What happens in a turn. Stored events are a format that later releases must still read."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from agent.data import Data
from agent.views import View

SourceStatus = Literal["read", "snippet", "failed"]


class Call(Data):
    id: str
    name: str
    arguments: str  # as the model wrote them, so perhaps not valid JSON
    extra: dict[str, Any] = {}  # fields that the server wants back with this call


class Usage(Data):
    input: int = 0
    output: int = 0

    @property
    def total(self) -> int:
        return self.input + self.output


class Attachment(Data):
    id: str
    name: str
    picture: bool = False


class SourceCard(Data):
    n: int
    url: str  # empty for an attached file
    title: str
    status: SourceStatus
    date: str | None = None
    note: str = ""  # why it could not be read, or that it is an old copy


class Citation(Data):
    n: int
    claim: str
    passage: str
    found: bool | None  # None: the method cannot judge this claim
    start: int  # the marker's place in the answer
    end: int
    reason: str = ""
    link: str = ""
    page: int | None = None
    related: bool = False  # attached by us, not cited by the model


class Question(Data):
    type: Literal["question"] = "question"
    text: str
    assistant: str
    attachments: list[Attachment] = []
    deep: bool = False


class TextDelta(Data):
    type: Literal["text"] = "text"
    text: str


class ReasoningDelta(Data):
    type: Literal["reasoning"] = "reasoning"
    text: str


class Status(Data):
    """What the turn is waiting for. The next event replaces it."""

    type: Literal["status"] = "status"
    text: str


class Reply(Data):
    """One whole reply of the model. It replaces the deltas that led to it."""

    type: Literal["reply"] = "reply"
    text: str = ""
    reasoning: str = ""
    calls: list[Call] = []
    usage: Usage = Field(default_factory=Usage)
    cut_off: bool = False
    automatic: bool = False  # Dogeared made these calls itself, as it does for attachments
    origin: str = ""  # the server and model; only they get `extra` back
    extra: dict[str, Any] = {}


class ToolStarted(Data):
    type: Literal["tool_started"] = "tool_started"
    id: str
    name: str
    arguments: str
    parent: str | None = None  # the step whose code or sub-agent made this call


class ToolFinished(Data):
    type: Literal["tool_finished"] = "tool_finished"
    id: str
    ok: bool
    text: str
    seconds: float = 0
    summary: str = ""
    views: list[View] = []
    change: str | None = None  # names what it changed, for undoing


class Plan(Data):
    """Steps that are about to start, for the reader to watch being ticked off."""

    type: Literal["plan"] = "plan"
    steps: dict[str, str]  # by the id that each will have


class SourceFound(Data):
    type: Literal["source"] = "source"
    source: SourceCard


class ApprovalAsked(Data):
    type: Literal["approval_asked"] = "approval_asked"
    id: str
    question: str


class ApprovalAnswered(Data):
    type: Literal["approval_answered"] = "approval_answered"
    id: str
    approved: bool


class Notice(Data):
    """Something that the reader should know, whatever the model says."""

    type: Literal["notice"] = "notice"
    text: str


class Done(Data):
    type: Literal["done"] = "done"
    conversation: str
    answer: str
    error: str | None = None
    stopped: bool = False
    sources: list[SourceCard] = []
    citations: list[Citation] = []
    links: list[str] = []  # those in the answer that a tool or the user supplied
    unknown_links: list[str] = []  # and the rest
    usage: Usage = Field(default_factory=Usage)
    seconds: float = 0
    model: str = ""

    @property
    def answered(self) -> bool:
        return not (self.error or self.stopped)


class Suggestions(Data):
    type: Literal["suggestions"] = "suggestions"
    questions: list[str]


Event = Annotated[
    Question
    | TextDelta
    | ReasoningDelta
    | Status
    | Reply
    | ToolStarted
    | ToolFinished
    | Plan
    | SourceFound
    | ApprovalAsked
    | ApprovalAnswered
    | Notice
    | Done
    | Suggestions,
    Field(discriminator="type"),
]
Listener = Callable[[Event], None]

E = TypeVar("E")


def only(kind: type[E], events: Iterable[Event]) -> list[E]:
    return [event for event in events if isinstance(event, kind)]


def append(log: list[Event], event: Event) -> None:
    """Add an event to a turn's log, keeping the log as short as what it shows."""
    if log and isinstance(log[-1], Status):
        log.pop()
    if isinstance(event, Reply):
        log[:] = [kept for kept in log if not isinstance(kept, TextDelta | ReasoningDelta)]
    last = log[-1] if log else None
    if isinstance(event, TextDelta | ReasoningDelta) and isinstance(last, type(event)):
        log[-1] = type(event)(text=last.text + event.text)
    else:
        log.append(event)


def draft(log: list[Event]) -> Reply:
    """What has arrived of the reply that is still being written."""
    return Reply(
        text="".join(delta.text for delta in only(TextDelta, log)).lstrip(),
        reasoning="".join(delta.text for delta in only(ReasoningDelta, log)),
    )


def answer(log: list[Event]) -> str:
    """Everything that the model has said to the reader in this turn."""
    return "\n\n".join(reply.text for reply in [*only(Reply, log), draft(log)] if reply.text)


def loose_ends(log: list[Event]) -> list[Event]:
    """The events that close whatever an interrupted turn left open."""
    closed = {event.id for event in log if isinstance(event, ToolFinished | ApprovalAnswered)}
    ends: list[Event] = []
    for event in log:
        if isinstance(event, ToolStarted) and event.id not in closed:
            ends.append(ToolFinished(id=event.id, ok=False, text=STOPPED))
        elif isinstance(event, ApprovalAsked) and event.id not in closed:
            ends.append(ApprovalAnswered(id=event.id, approved=False))
    partial = draft(log)
    return [*ends, partial] if partial.text or partial.reasoning else ends


STOPPED = "Stopped before it finished."
