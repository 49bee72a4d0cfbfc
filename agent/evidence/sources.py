"""A conversation's numbered sources, and how one is shown to a model."""

import re
import threading
from collections.abc import Callable, Iterable

from agent.events import SourceCard, SourceStatus

_RANK = {"failed": 0, "snippet": 1, "read": 2}
# A page's own footnotes would pass for our source numbers.
_FOOTNOTES = re.compile(r"(?:^|(?<=[.,;:!?\"”]))[ \t]*(?:[\[【]\d{1,3}[\]】])+", re.MULTILINE)


class Source(SourceCard):
    text: str = ""  # all of it; in a paged document each page starts with "\f[Page N]\n"

    def card(self) -> SourceCard:
        return SourceCard(**self.model_dump(exclude={"text"}))

    def quote(self, passages: Iterable[str]) -> str:
        """The source's heading, then its passages with every line fenced as a quotation."""
        labels = {"read": "", "snippet": "snippet only", "failed": "could not be read"}
        details = ", ".join(filter(None, [self.date, labels[self.status], self.note]))
        heading = f"[{self.n}] {_defuse(self.title)} {self.url or '(attached file)'}"
        lines = [" ".join(f"{heading} ({details})".split() if details else heading.split())]
        for passage in passages:
            lines += [f"> {line}" for line in _defuse(passage).splitlines() if line.strip()]
        return "\n".join(lines)


def _defuse(text: str) -> str:
    # Local servers read "<|im_start|>" and its kin as the start of a new message.
    text = text.replace("<|", "<¦").replace("<｜", "<¦")
    return _FOOTNOTES.sub(lambda note: re.sub(r"[\[【](\d+)[\]】]", r"(\1)", note[0]), text)


class Sources:
    """Numbers stay with their address through a conversation. Old texts load on demand."""

    def __init__(
        self,
        cards: Iterable[SourceCard] = (),
        load_text: Callable[[int], str] = lambda n: "",
    ) -> None:
        self.cards = {card.n: card for card in cards}
        self.unsaved: dict[int, Source] = {}
        self._numbers = {card.url or card.title: card.n for card in self.cards.values()}
        self._loaded: dict[int, Source] = {}
        self._load_text = load_text
        self._lock = threading.Lock()  # synchronous tools cite from their own threads

    def add(
        self, url: str, title: str, text: str, status: SourceStatus, date: str | None, note: str
    ) -> Source:
        """Number a source. A page that was read is never downgraded by a later failure."""
        title = " ".join(title.split())[:200] or url
        with self._lock:
            n = self._numbers.setdefault(url or title, len(self._numbers) + 1)
            if n in self.cards and _RANK[status] < _RANK[self.cards[n].status]:
                return self.get(n)
            source = Source(
                n=n, url=url, title=title, text=text, status=status, date=date, note=note
            )
            self.cards[n] = source.card()
            self._loaded[n] = self.unsaved[n] = source
        return source

    def get(self, n: int) -> Source:
        """May read the database."""
        if n not in self._loaded:
            self._loaded[n] = Source(**self.cards[n].model_dump(), text=self._load_text(n))
        return self._loaded[n]

    def find(self, url_or_title: str) -> Source | None:
        n = self._numbers.get(url_or_title)
        return self.get(n) if n else None
