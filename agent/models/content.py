"""Sorts a reply's streamed content into answer, reasoning and calls written as text."""

import re
from collections.abc import Callable

from agent.models import written_calls

_THINKING = {f"<{tag}>": f"</{tag}>" for tag in ("think", "thinking", "thought")} | {
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
}
_CLOSERS = tuple(_THINKING.values())
# Real tags start a line, follow a sentence, or touch a word. Elsewhere a tag is being talked about.
_BEFORE_A_TAG = re.compile(
    r"""(?:(?:\A|\n|(?<!\.[a-z])[.!?…。\uff01\uff1f]["'”)*]*)\s*|[A-Za-z0-9)\]}$])\Z"""
)
_TAIL_CHARS = 20


class Markers:
    """Finds markers in a stream of text, even when one is split between chunks."""

    def __init__(self, *markers: str) -> None:
        starts = {marker[:size] for marker in markers for size in range(1, len(marker))}
        whole, begun = ("|".join(map(re.escape, texts)) for texts in (markers, sorted(starts)))
        self._first = re.compile(f"[{re.escape(''.join(marker[0] for marker in markers))}]")
        self._pattern = re.compile(rf"({whole})|(?:{begun})\Z")

    def split(self, text: str) -> tuple[str, str, str]:
        """Before, marker, after. With no marker, `after` is what may yet become one."""
        found = self._first.search(text) and self._pattern.search(text)
        if not found:
            return text, "", ""
        marker = found[1] or ""
        return text[: found.start()], marker, text[found.start() + len(marker) :]


_IN_TEXT = Markers(*_THINKING, *_CLOSERS, *written_calls.OPENERS)
_IN_THOUGHT = Markers(*_THINKING, *_CLOSERS)


class Content:
    """`say` and `think` get each piece as soon as its kind is known.

    Some chat templates write the opening tag into the prompt, so that the reply holds only the
    closing one. Then `unsay` is called, since what came before was reasoning. With
    `starts_thinking`, that is expected, and nothing is said before the closing tag or the end.
    """

    def __init__(
        self,
        say: Callable[[str], None],
        think: Callable[[str], None],
        unsay: Callable[[], None],
        *,
        starts_thinking: bool,
        finds_calls: bool,
        is_json: bool,
    ) -> None:
        self._say, self._think, self._unsay = say, think, unsay
        self._finds_calls, self._is_json = finds_calls, is_json
        self._held = ""
        self._thinking = starts_thinking
        # A thought that began with no tag, or in mid-answer, is an answer unless it is closed.
        self._doubtful: str | None = "" if starts_thinking else None
        self._opener = ""
        self._tagged = False  # some thinking tag has been seen
        self._mentioned = False  # the answer is about such tags
        self._spoken = False
        self._in_code = False
        self._tail = ""  # what came just before
        self.calling = False  # the rest is held, to be read as calls

    def feed(self, text: str) -> None:
        self._held += text
        while self._held and not self.calling:
            if not (self._read_thought() if self._thinking else self._read_text()):
                break

    def reasoning_is_separate(self) -> None:
        """The server has its own field for reasoning, so no lone closing tag is coming."""
        if not self._tagged and self._doubtful == "":
            self._thinking, self._doubtful = False, None
        self._tagged = True

    def end(self, cut_off: bool) -> tuple[str, str]:
        """What was given as reasoning but is not, and the text that may hold calls."""
        mistaken = ""
        if self._thinking and self._doubtful is not None and not cut_off:
            mistaken = self._doubtful
            self._held, self._thinking, self._tail = mistaken + self._held, False, ""
            if self._spoken:
                self._say(self._opener + self._held)
                self._held = ""
            self.feed("")
        if self.calling:
            return mistaken, self._held
        (self._think if self._thinking else self._say)(self._held)
        return mistaken, ""

    def _read_thought(self) -> bool:
        thought, marker, self._held = _IN_THOUGHT.split(self._held)
        self._add_thought(thought)
        if marker and not self._tagged and not _BEFORE_A_TAG.search(self._tail):
            self._add_thought(marker)
            return True
        if marker in _CLOSERS:
            self._thinking = False
        if marker:
            self._tagged, self._doubtful, self._tail = True, None, ""
        return bool(marker)

    def _read_text(self) -> bool:
        if not self._spoken:
            self._held = self._held.lstrip()
            bare = self._finds_calls and written_calls.opens_bare(self._held)
            if bare is not False:
                self.calling = bool(bare)
                return False
        text, marker, self._held = _IN_TEXT.split(self._held)
        self._add_text(text)
        if not marker:
            return False
        if self._in_code or (self._is_json and self._spoken):  # the marker is being quoted
            self._add_text(marker)
        elif marker not in written_calls.OPENERS and self._is_mention():
            self._mentioned = True
            self._add_text(marker)
        elif marker in _THINKING:
            self._thinking = self._tagged = True
            self._doubtful = "" if self._spoken else None
            self._opener = marker
        elif marker in _CLOSERS:
            if not self._tagged:
                self._tagged, self._spoken = True, False
                self._unsay()
        elif self._finds_calls:
            self.calling, self._held = True, marker + self._held
        else:
            self._add_text(marker)
        return True

    def _is_mention(self) -> bool:
        return self._spoken and (self._mentioned or not _BEFORE_A_TAG.search(self._tail))

    def _add_text(self, text: str) -> None:
        if text:
            self._tail = (self._tail + text)[-_TAIL_CHARS:]
            self._spoken = True
            self._in_code ^= text.count("`") % 2 == 1
            self._say(text)

    def _add_thought(self, text: str) -> None:
        if self._doubtful is not None:
            self._doubtful += text
        self._tail = (self._tail + text)[-_TAIL_CHARS:]
        self._think(text)
