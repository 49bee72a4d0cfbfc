"""Which sentences are headings, and which headings a sentence stands under."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

_HEADING = re.compile(r"#{1,6}(?= )")


class Outline:
    def __init__(self, sentences: Sequence[str], documents: Sequence[int]) -> None:
        self._documents = documents
        self.levels: dict[int, int] = {}
        coding: int | None = None  # the document whose code block is open: there, # is a comment
        for i, sentence in enumerate(sentences):
            for _ in re.findall(r"(?m)^```", sentence) if "```" in sentence else ():
                coding = None if coding == documents[i] else documents[i]
            if coding != documents[i] and (marks := _HEADING.match(sentence)):
                self.levels[i] = len(marks[0])
        self._starts = list(self.levels)

    def above(self, i: int) -> Iterator[int]:
        """The headings of the sections that hold a sentence, the innermost first."""
        level = 7
        for at in reversed(range(bisect_right(self._starts, i))):
            heading = self._starts[at]
            if self._documents[heading] != self._documents[i]:
                return
            if self.levels[heading] < level:
                level = self.levels[heading]
                yield heading
