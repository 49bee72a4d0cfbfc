"""Recommendations: real books that are new to the reader, with the reason for each."""

import re
from dataclasses import dataclass, field

from agent import Context, Problem, Result, in_thread, tool, views
from tools._wording import count
from tools.books import names
from tools.books.book import Book
from tools.books.catalogue import Catalogue, Work, is_same_work, words
from tools.books.keeping import named_book
from tools.books.shelf import Shelf, level_state
from tools.books.taste import STARTING_SUBJECTS, Taste
from tools.books.values import is_blank

PICKS = 3
REMEMBERED = 60
# Models pass the request on as they heard it: "a good book about the sea".
_FILLER = re.compile(
    r"^((a|an|any|some|good|books?|about|on|next|to|read|recommendations?|anything|something"
    r"|general|beginner|intermediate|advanced|reader|level) )+|\bbooks? $"
)
_SAID_OTHERWISE = {
    r"\b(sci ?fi|sf)\b": "science fiction",
    r"(?<!graphic)(?<!light) novels?$": "",
}
# A bare "by" may be part of the topic: "travel by train".
_BY = re.compile(r"(?:(?:(.+) )?(?:books?|novels?) )?by (.+)")
_LIKE = re.compile(r"(?:(?:more|else|novels?|books?) )*(?:like|similar to) (.+?)(?: by (.+))?")


def _needs_level(context: Context) -> str | None:
    return (
        None
        if Shelf(context).level
        else "Set the reading level first: beginner, intermediate or advanced."
    )


@tool(state=level_state, unavailable=_needs_level, outside=True, seconds=45)
async def recommend_book(
    context: Context, topic: str | None = None, title: str | None = None, author: str | None = None
) -> Result:
    """Recommend real books that are not on the shelf, by topic, or look up a title to suggest."""
    topic = "" if is_blank(topic or "") else _FILLER.sub("", f"{words(topic or '')} ").strip()
    like = _LIKE.fullmatch(topic)
    if not (author or title) and (credited := _BY.fullmatch(topic)):
        topic, author = credited[1] or "", credited[2]
    for said, filed in _SAID_OTHERWISE.items():
        topic = re.sub(said, filed, topic)
    shelf = Shelf(context)
    taste = await in_thread(lambda: Taste(shelf.level or "intermediate", shelf.favourites(20)))
    adviser = _Adviser(context, shelf, context.shared(Catalogue), taste)
    if like and words(title or "") in like[1]:  # another title is the model's own suggestion
        return await adviser.resembling(Book.of(like[1], like[2] or ""))
    if title and not is_blank(title):
        return await adviser.check(await in_thread(named_book, context, title, author), topic)
    author = "" if is_blank(author or "") else words(names.authors(author or ""))
    return await adviser.choose(topic, author)


@dataclass
class _Adviser:
    context: Context
    shelf: Shelf
    catalogue: Catalogue
    taste: Taste
    remarks: list[str] = field(default_factory=list)
    example: Book | None = None  # the book that others should be like

    async def check(self, suggestion: Book, topic: str) -> Result:
        """Look a suggestion up. If it will not do, say why and choose others."""
        objection = await in_thread(self._objection, suggestion)
        if not objection:
            try:
                work = await self.catalogue.look_up(self.context, suggestion)
            except Problem:
                return _unchecked(suggestion)
            if work is None:
                objection = f"Open Library has no {suggestion.byline}, so it may not exist."
            elif not (objection := await in_thread(self._objection, work.book)):
                await self._learn_taste()
                return self._present([work], "")
        self.remarks.append(objection)
        return await self.choose(topic, "")

    async def resembling(self, example: Book) -> Result:
        try:
            work = await self.catalogue.look_up(self.context, example)
        except Problem as problem:
            return self._unreachable(problem)
        if work is None:
            return self._failure(f"Open Library has no {example.byline}. Try a topic instead.")
        self.example = work.book
        self.taste.learn(work.book, work)
        return await self.choose(next(iter(self.taste.subjects), ""), "")

    async def choose(self, topic: str, author: str) -> Result:
        await self._learn_taste()
        picks: list[Work] = []
        for query in self._queries(topic, author):
            try:
                works = await self.catalogue.search(self.context, query, "readinglog")
            except Problem as problem:
                return self._unreachable(problem)
            if picks := await in_thread(self._best, works, topic):
                return self._present(picks, topic)
        return self._failure("Open Library has no new book to suggest. Try another topic.")

    def _queries(self, topic: str, author: str) -> list[str]:
        """The most exact search first."""
        if topic or author:
            subject = topic.removeprefix("the ")
            parts = {"subject": subject, "author": author}
            exact = " ".join(f'{name}:"{value}"' for name, value in parts.items() if value)
            # The catalogue may spell out what was given as initials.
            loose = " ".join([*topic.split(), *(w for w in author.split() if len(w) > 1)])
            return [exact, loose] if len(loose) >= 3 else [exact]
        subjects = [*self.taste.subjects[:1], STARTING_SUBJECTS[self.taste.level]]
        return [f'subject:"{words(subject)}"' for subject in subjects]

    async def _learn_taste(self) -> None:
        """Each call draws on the next favourite, at the cost of a search or two."""
        if (favourites := self.taste.favourites) and not self.example:
            favourite = favourites[len(self._recommended) // PICKS % len(favourites)]
            try:
                if work := await self.catalogue.look_up(self.context, favourite):
                    self.taste.learn(favourite, work)
            except Problem:
                return  # a recommendation can do without

    @property
    def _recommended(self) -> list[str]:
        return list(self.context.memory.get("recommended", []))

    def _best(self, works: list[Work], topic: str) -> list[Work]:
        """The best that are new to the reader, and from different authors where possible."""
        earlier = self._recommended
        new = [work for work in works if not self._objection(work.book)]
        new.sort(key=lambda work: (work.key in earlier, -self.taste.judge(work, topic).score))
        new = [work for work in new if work.key not in earlier] or new
        firsts: dict[str, Work] = {}
        for work in new:
            firsts.setdefault(names.fold(work.book.author), work)
        picks: list[Work] = []
        for work in [*firsts.values(), *new]:
            if len(picks) < PICKS and not any(is_same_work(work.book, p.book) for p in picks):
                picks.append(work)
        return picks

    def _objection(self, book: Book) -> str:
        if self.example and is_same_work(book, self.example):
            return f"{book.byline} is the example itself."
        for records in (self.shelf.dislikes, self.shelf.books):
            for known in records.find(prefix=names.main_title(book.title)[:100]).values():
                if is_same_work(book, known):
                    why = "was disliked" if known.disliked else "is already on the shelf"
                    return f"{known.byline} {why}, so it is not recommended."
        return ""

    def _present(self, works: list[Work], topic: str) -> Result:
        recommended = self._recommended + [work.key for work in works]
        self.context.memory["recommended"] = recommended[-REMEMBERED:]
        lines, cards, data = [*self.remarks, "Recommended, from Open Library:"], [], []
        for work in works:
            book, link, year = work.book, self.catalogue.link(work), work.first_publish_year
            why = self.taste.judge(work, topic).why
            cover = self.catalogue.settings.cover_url(book.cover)
            lines.append(f"- {book.byline}{f' ({year})' if year else ''}. {why} {link}")
            cards.append(
                views.Card(
                    title=book.title,
                    subtitle=book.author,
                    text=why,
                    facts={"First published": str(year)} if year else {},
                    image=cover,
                    link=link,
                    credit="Open Library",
                    actions=[_want_to_read(book)],
                )
            )
            data.append(
                _entry(book, True) | {"year": year, "link": link, "cover": cover, "why": why}
            )
        summary = (
            f"Recommended {works[0].book.title if len(works) == 1 else count(len(works), 'book')}"
        )
        return Result("\n".join(lines), {"books": data}, cards, summary)

    def _unreachable(self, problem: Problem) -> Result:
        return self._failure(
            f"Open Library cannot be reached, so any suggestion is unchecked. {problem}"
        )

    def _failure(self, text: str) -> Result:
        return Result(" ".join([*self.remarks, text]), ok=False)


def _unchecked(book: Book) -> Result:
    warning = "Open Library cannot be reached, so this suggestion is unchecked."
    card = views.Card(
        title=book.title, subtitle=book.author, text=warning, actions=[_want_to_read(book)]
    )
    return Result(
        f"{book.byline} is not on the shelf. {warning}",
        {"books": [_entry(book, False)]},
        card,
        f"Suggested {book.title}, unchecked",
    )


def _entry(book: Book, checked: bool) -> dict[str, object]:
    return {"title": book.title, "author": book.author or None, "checked": checked}


def _want_to_read(book: Book) -> views.Form:
    arguments = {"title": book.full_title, "author": book.author, "cover": book.cover}
    return views.Form(
        label="Want to read", tool="edit_book", arguments=arguments | {"status": "to-read"}
    )
