"""What is stored: books, and the reader's level."""

from hashlib import blake2s
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from agent import Problem
from tools.books import names
from tools.books.values import Level, Status

LIKED = 4  # stars

_NO_NUL = r"^[^\x00]*$"  # PostgreSQL cannot search JSON that holds one
_Name = Annotated[str, Field(max_length=1_000, pattern=_NO_NUL)]
_Prose = Annotated[str, Field(max_length=100_000, pattern=_NO_NUL)]
# As much of an ISO date as is known: 2024, 2024-03 or 2024-03-09.
_Date = Annotated[str, Field(pattern=r"^([0-9]{4}(-[0-9]{2}){0,2})?$")]
DATES = ("date_added", "date_started", "date_read")


class Identity(NamedTuple):
    """What tells one book from another."""

    title: str
    people: list[list[str]]
    number: str

    @property
    def stem(self) -> str:
        """What a title shares with the same title that has its author typed into it."""
        return self.title.partition(" by ")[0]

    @property
    def prefixes(self) -> tuple[str, str]:
        """Books of one stem have keys that start with these, so the index finds them."""
        return f"{self.stem[:100]}!", f"{self.stem} by "[:100]

    @property
    def key(self) -> str:
        digest = blake2s(repr(tuple(self)).encode(), digest_size=6).hexdigest()
        return f"{self.title[:100]}!{self.number.zfill(4)}!{digest}"

    def fits(self, other: "Identity") -> bool:
        """An author or a series number that one side lacks is no difference."""
        if self.title != other.title:
            return self._spells_out(other) or other._spells_out(self)
        if self.number and other.number and self.number != other.number:
            return False
        if not (self.people and other.people):
            return True
        return names.share_a_person(self.people, other.people)

    def _spells_out(self, other: "Identity") -> bool:
        """Whether this is "Emma by Jane Austen", and the other is Emma with that author."""
        title, _, byline = self.title.rpartition(" by ")
        if self.people or not other.people or title != other.title:
            return False
        credited = names.people(byline.replace(" and ", ","))
        return bool(credited) and Identity(title, credited, self.number).fits(other)


class Book(BaseModel):
    model_config = ConfigDict(defer_build=True)

    title: Annotated[_Name, Field(min_length=1)]
    author: _Name = ""
    status: Status | None = None
    rating: Annotated[float, Field(ge=0.25, le=5)] | None = None
    disliked: bool = False
    series: _Name = ""
    series_number: Annotated[str, Field(max_length=20, pattern=_NO_NUL)] = ""
    isbn: Annotated[str, Field(pattern=r"^([0-9]{13})?$")] = ""
    cover: int | None = None  # Open Library's number for it; 0 if it has none
    date_added: _Date = ""
    date_started: _Date = ""
    date_read: _Date = ""
    tags: Annotated[tuple[_Name, ...], Field(max_length=500)] = ()
    # These two are private: they are not searched, and no tool's text or data holds them.
    review: _Prose = ""
    notes: _Prose = ""

    @classmethod
    def of(cls, title: str, author: str = "", **fields: Any) -> "Book":
        """A book whose title may end with its series. Raises Problem."""
        title, series, number = names.split_series(names.tidy(title))
        if not title:
            raise Problem("A book needs a title.")
        if number:
            fields |= {"series": series or fields.get("series", ""), "series_number": number}
        return cls.checked({"title": title, "author": author, **fields})

    @classmethod
    def checked(cls, fields: object) -> "Book":
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            first = error.errors()[0]
            field = first["loc"][0] if first["loc"] else "entry"
            raise Problem(f"The book's {field} is not valid: {first['msg']}.") from None

    @property
    def identity(self) -> Identity:
        return Identity(names.title_key(self.title), names.people(self.author), self.series_number)

    @property
    def full_title(self) -> str:
        if not self.series_number:
            return self.title
        series = f"{self.series}, " if self.series else ""
        return f"{self.title} ({series}#{self.series_number})"

    @property
    def byline(self) -> str:
        return f"{self.full_title} by {self.author}" if self.author else self.full_title

    @property
    def standing(self) -> str:
        """Where the reader stands with it: "read, 5 stars"."""
        stars = self.rating and f"{self.rating:g} star{'' if self.rating == 1 else 's'}"
        status = self.status and self.status.replace("-", " ")
        return ", ".join(filter(None, [status, stars or "", "disliked" if self.disliked else ""]))

    @property
    def line(self) -> str:
        return f"{self.byline} ({self.standing})" if self.standing else self.byline

    def search_text(self) -> str:
        words = names.fold(" ".join([self.title, self.author, self.series, self.isbn, *self.tags]))
        return words if self.title[0].isalnum() else f"{words} {self.title}"

    def updated(self, news: "Book") -> "Book":
        """This book with whatever `news` adds. Nothing is blanked, and no note is overwritten."""
        fields = {name: value for name, value in vars(news).items() if value}
        fields["title"] = max(self.title, news.title, key=_care)
        if bool(self.author) != bool(news.author) and self.identity.title != news.identity.title:
            fields["title"] = self.title if self.author else news.title  # the other has a byline
        fields["author"] = max(self.author, news.author, key=_care)
        fields["tags"] = tuple(dict.fromkeys(self.tags + news.tags))
        for name in DATES:
            if getattr(self, name).startswith(getattr(news, name)):
                fields.pop(name, None)
        if self.date_added and self.date_added[:4] <= news.date_added[:4]:
            fields["date_added"] = _earlier(self.date_added, news.date_added)
        for name in ("review", "notes"):
            old, new = getattr(self, name), getattr(news, name)
            fields[name] = old if new in old else new if old in new else f"{old}\n\n{new}"
        return Book.checked(vars(self) | fields)


def _earlier(one: str, other: str) -> str:
    return other if other.startswith(one) else one if one.startswith(other) else min(one, other)


def _care(name: str) -> tuple[int, bool, bool]:
    """Of two spellings, the fuller is kept, then the one with capitals, then with accents."""
    mixed_case = not (name.islower() or name.isupper())
    return len(names.fold(name).replace(" ", "")), mixed_case, not name.isascii()


class Reader(BaseModel):
    model_config = ConfigDict(defer_build=True)

    level: Level
