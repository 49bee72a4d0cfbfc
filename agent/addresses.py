"""Telling addresses that a user or a tool supplied from those that a model made up.

A hostile page can ask a model to fetch an address with the conversation written into it.
An address that existed before the model saw any secret cannot carry one.
"""

import re
import string
import unicodedata
from contextlib import suppress
from urllib.parse import quote

from pydantic_core import from_json

from agent.events import Event, Question, SourceFound, ToolFinished, ToolStarted, only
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
    """Without the scheme and the fragment. All else is compared exactly, as any part can signal."""
    address = re.sub(r"(?i)^(https?://)?(www\.)?", "", address.strip().partition("#")[0])
    host, slash, rest = address.partition("/")
    return (host.lower() + slash + quote(rest, safe=string.punctuation)).removesuffix("/")


def unsupplied(turn: Turn, wanted: list[str]) -> list[str]:
    """Those of the addresses that no user, source or tool result supplied. May block."""
    missing = set(map(plain, wanted)) - (_supplied(turn) if wanted else set())
    for n in reversed(list(turn.sources.cards)):
        if not missing:
            break
        missing -= set(map(plain, find(turn.sources.get(n).text)))
    return [address for address in wanted if plain(address) in missing]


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
    written = ""  # a tool may only be echoing any site that the model named in its arguments
    ran_code: set[str] = set()
    for event in _whole_log(turn):
        match event:
            case Question(text=text):
                # People leave out "https://".
                words = [word.strip(".,;:!?()<>\"'") for word in text.split() if "." in word]
                supplied.update(map(plain, [*find(text), *words]))
            case SourceFound(source=source):
                supplied.add(plain(source.url))
            case ToolStarted(id=step, name=name, arguments=arguments):
                written += _letters(arguments)
                tool = turn.runtime.toolbox.tools.get(name)
                if tool and tool.runs_code:
                    ran_code.add(step)
            case ToolFinished(id=step, ok=True, text=text) if step not in ran_code:
                given = map(plain, find(text))
                supplied.update(a for a in given if _letters(re.split("[/?]", a)[0]) not in written)
    return supplied


def _letters(text: str) -> str:
    """What is left of a text however JSON escapes it or a tool tidies it."""
    with suppress(ValueError):
        text = str(from_json(text))
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())


def _whole_log(turn: Turn) -> list[Event]:
    if turn.parent:  # a sub-agent's question was written by a model, so it supplies nothing
        return [*_whole_log(turn.parent), *(e for e in turn.log if not isinstance(e, Question))]
    return [event for log in [*turn.earlier, turn.log] for event in log]
