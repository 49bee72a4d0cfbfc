"""How well a book suits a reader, and why. Every reason is a fact from the catalogue."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from tools.books import names
from tools.books.book import Book
from tools.books.catalogue import Work
from tools.books.values import Level

STARTING_SUBJECTS: dict[Level, str] = {
    "beginner": "short stories",
    "intermediate": "fiction",
    "advanced": "classic literature",
}
# The catalogue has no measure of difficulty, so length and audience stand in for one.
_PAGES: dict[Level, range] = {
    "beginner": range(1, 251),
    "intermediate": range(150, 501),
    "advanced": range(300, 100_000),
}
_FOR_CHILDREN = re.compile(r"juvenile|children s|childrens|picture books|easy readers")
# Subjects that describe a copy or a list, or fit half of the catalogue.
_SAYS_NOTHING = re.compile(
    r"^(fiction|general|literature|novels?|fiction general)$|accessible book|protected daisy"
    r"|in library|large type|bestseller|new york times|reading level|open library|overdrive|nyt"
    r"|award|translations|language|fictitious|imaginary"
)
_GENRES = re.compile(
    r"(science|historical|gothic|psychological|political) fiction|fantasy( fiction)?|horror"
    r"|(love|adventure|sea|detective and mystery) stories|mystery|thrillers?|romance|dystopias"
    r"|biography|history|philosophy|poetry|science|humor"
)


class Verdict(NamedTuple):
    score: float
    why: str


@dataclass
class Taste:
    level: Level
    favourites: list[Book]
    subjects: list[str] = field(default_factory=list)  # of `model`, its genre first
    model: Book | None = None

    def learn(self, favourite: Book, work: Work) -> None:
        self.model = favourite
        self.subjects = sorted(_subjects(work), key=lambda subject: not _GENRES.fullmatch(subject))

    def judge(self, work: Work, topic: str) -> Verdict:
        subjects = _subjects(work)
        reasons = [
            self._topic(subjects, topic),
            self._author(work),
            self._likeness(subjects),
            self._length(work),
            self._audience(subjects),
            self._acclaim(work),
        ]
        found = [reason for reason in reasons if reason]
        why = " ".join(reason.why for reason in found if reason.why)
        return Verdict(sum(reason.score for reason in found), why or "It is not on your shelf yet.")

    def _topic(self, subjects: list[str], topic: str) -> Verdict | None:
        wanted = f" {names.title_key(topic)} "
        filed = next((subject for subject in subjects if wanted in f" {subject} "), None)
        return Verdict(3, f"It is filed under {filed}.") if topic and filed else None

    def _author(self, work: Work) -> Verdict | None:
        people = names.people(work.book.author)
        for liked in self.favourites:
            if names.share_a_person(people, names.people(liked.author)):
                return Verdict(1.5, f"You gave this author's {liked.title} {liked.rating:g} stars.")
        return None

    def _likeness(self, subjects: list[str]) -> Verdict | None:
        shared = [subject for subject in self.subjects if subject in subjects]
        if not (shared and self.model):
            return None
        rated = f", which you gave {self.model.rating:g} stars" if self.model.rating else ""
        return Verdict(
            min(2, 0.5 + len(shared) / 2),
            f"Like {self.model.title}{rated}, its subjects include {' and '.join(shared[:2])}.",
        )

    def _length(self, work: Work) -> Verdict | None:
        pages, suitable = work.number_of_pages_median, _PAGES[self.level]
        reader = f"{'a' if self.level == 'beginner' else 'an'} {self.level} reader"
        if pages <= 0:
            return None
        if pages in suitable:
            return Verdict(2, f"At {pages} pages, it suits {reader}.")
        if pages > suitable.start:
            return Verdict(-3, f"At {pages} pages, it is long for {reader}.")
        return Verdict(0, f"It is a short read, at {pages} pages.")

    def _audience(self, subjects: list[str]) -> Verdict | None:
        # Adult classics gain a juvenile subject or two from their abridged editions.
        if len(list(filter(_FOR_CHILDREN.search, subjects))) * 10 <= len(subjects):
            return None
        score = {"beginner": 1, "intermediate": -1, "advanced": -4}[self.level]
        return Verdict(score, "It is listed for younger readers.")

    def _acclaim(self, work: Work) -> Verdict | None:
        if work.ratings_count < 5:
            return None
        why = f"Readers rate it {work.ratings_average:.1f}." if work.ratings_average >= 4 else ""
        return Verdict(work.ratings_average - 3.8, why)


def _subjects(work: Work) -> list[str]:
    folded = dict.fromkeys(names.fold(subject) for subject in work.subject[:60])
    return [name for name in folded if 0 < len(name) <= 40 and not _SAYS_NOTHING.search(name)]
