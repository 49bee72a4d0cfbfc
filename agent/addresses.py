"""Telling addresses that a user or a tool supplied from those that a model made up.

A hostile page can ask a model to fetch an address with the conversation written into it.
An address that existed before the model saw any secret cannot carry one.
"""

import re
from urllib.parse import unquote

from agent.events import Event, Question, Reply, SourceFound, ToolFinished, ToolStarted, only
from agent.turn import Turn

_ADDRESS = re.compile(r"https?://[^\s<>\"`\\\]|，。]+", re.IGNORECASE)


def find(text: str) -> list[str]:
    """The addresses in a text, without the punctuation of the sentence around them."""
    found = []
    for address in _ADDRESS.findall(text):
        trimmed = address.rstrip(".,;:!?*'”)")
        unclosed = trimmed.count("(") - trimmed.count(")")
        found.append(trimmed + ")" * min(unclosed, address[len(trimmed) :].count(")")))
    return found


def plain(address: str) -> str:
    """Without the parts that change neither who is contacted nor what they learn."""
    address = re.sub(r"(?i)^(https?://)?(www\.)?", "", address.strip().partition("#")[0])
    host, slash, rest = address.partition("/")
    return (host.lower() + slash + unquote(rest)).rstrip("/")


def unsupplied(turn: Turn, wanted: list[str]) -> list[str]:
    """Those of the addresses that no user, source or tool result supplied. May block."""
    missing = {plain(address): address for address in wanted}
    for address in _supplied(turn) if missing else ():
        missing.pop(address, None)
    for n in reversed(list(turn.sources.cards)):
        if not missing:
            break
        for address in find(turn.sources.get(n).text):
            missing.pop(plain(address), None)
    return list(missing.values())


def could_leak(turn: Turn, address: str) -> bool:
    """Whether outside text may have dictated this address."""
    return _has_outside_text(turn) and bool(unsupplied(turn, [address]))


def _has_outside_text(turn: Turn) -> bool:
    log = _whole_log(turn)
    outside = {name for name, tool in turn.runtime.toolbox.tools.items() if tool.outside}
    finished = {event.id for event in only(ToolFinished, log)}
    return bool(
        turn.summary  # nobody knows what went into it
        or turn.sources.cards
        or any(question.attachments for question in only(Question, log))
        or any(step.id in finished and step.name in outside for step in only(ToolStarted, log))
    )


def _supplied(turn: Turn) -> set[str]:
    supplied = {plain(card.url) for card in turn.sources.cards.values()}
    made_up: set[str] = set()  # a tool that merely echoes one of these does not vouch for it
    ran_code: set[str] = set()
    for event in _whole_log(turn):
        match event:
            case Question(text=text):
                # People leave out "https://".
                words = [word.strip(".,;:!?()<>\"'") for word in text.split() if "." in word]
                supplied.update(map(plain, [*find(text), *words]))
            case SourceFound(source=source):
                supplied.add(plain(source.url))
            case Reply(text=text):
                made_up.update(map(plain, find(text)))
            case ToolStarted(id=step, name=name, arguments=arguments):
                made_up.update(map(plain, find(arguments.replace("\\/", "/"))))
                tool = turn.runtime.toolbox.tools.get(name)
                if tool and tool.runs_code:
                    ran_code.add(step)
            case ToolFinished(id=step, ok=True, text=text) if step not in ran_code:
                supplied.update(set(map(plain, find(text))) - made_up)
    return supplied


def _whole_log(turn: Turn) -> list[Event]:
    if turn.parent:  # a sub-agent's question was written by a model, so it supplies nothing
        return [*_whole_log(turn.parent), *(e for e in turn.log if not isinstance(e, Question))]
    return [event for log in [*turn.earlier, turn.log] for event in log]
