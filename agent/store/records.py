"""A visitor's typed records of one kind."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Generic, TypeVar

import sqlalchemy as sa
from pydantic import BaseModel

from agent.context import Change
from agent.store import changes
from agent.store.database import Database
from agent.store.schema import records

R = TypeVar("R", bound=BaseModel)

# Built once, since that takes longer than running them.
_MINE = sa.and_(records.c.visitor == sa.bindparam("whose"), records.c.kind == sa.bindparam("of"))
_ALL = sa.select(records.c.key, records.c.value).where(_MINE)
_ONE = _ALL.where(records.c.key == sa.bindparam("wanted"))


class Records(Generic[R]):
    """If the model has a `search_text()` method, `find` looks for words in what it returns."""

    def __init__(
        self, database: Database, visitor: str, kind: str, model: type[R], change: Change
    ) -> None:
        self._database = database
        self._visitor = visitor
        self._kind = kind
        self._model = model
        self._change = change

    def get(self, key: str) -> R | None:
        return self._load(_ONE, wanted=key).get(key)

    def find(
        self,
        words: Iterable[str] = (),
        *,
        where: Mapping[str, str] | None = None,
        prefix: str = "",
        highest: str | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> dict[str, R]:
        """Records that hold all the words and field values, and whose keys have the prefix.

        They come in the order of their keys, or of the number field named as `highest`.
        """
        query = _ALL.where(*_matching(words, where))
        if prefix and self._database.is_sqlite:  # its LIKE ignores case, and so the index
            query = query.where(records.c.key.between(prefix, prefix + "\U0010ffff"))
        elif prefix:
            query = query.where(records.c.key.startswith(prefix, autoescape=True))
        if highest:
            query = query.order_by(records.c.value[highest].as_float().desc().nulls_last())
        return self._load(query.order_by(records.c.key).limit(limit).offset(offset))

    def count(self, words: Iterable[str] = (), *, where: Mapping[str, str] | None = None) -> int:
        query = sa.select(sa.func.count()).where(_MINE, *_matching(words, where))
        return int(self._rows(query)[0][0])

    def tally(self, field: str, *, where: Mapping[str, str] | None = None) -> dict[str, int]:
        """How many records have each value of a text field. A missing value counts as ""."""
        value = sa.func.coalesce(records.c.value[field].as_string(), "").label("tallied")
        query = sa.select(value, sa.func.count()).where(_MINE, *_matching((), where))
        return {row[0]: row[1] for row in self._rows(query.group_by("tallied"))}

    def write(
        self,
        values: Mapping[str, R | None],
        label: str = "",
        *,
        along_with: Iterable[tuple["Records[Any]", Mapping[str, BaseModel | None]]] = (),
    ) -> None:
        """Store these records, and delete those given as None: all of it or nothing.

        `label` names the change for whoever undoes it: "adding Dune". `along_with` holds
        records of other kinds, for the same transaction.
        """
        self._check_open()
        kinds = [
            (other._kind, {key: None if new is None else _row(new) for key, new in some.items()})
            for other, some in [(self, values), *along_with]
            if some
        ]
        if not kinds:
            return
        with self._database.write(self._visitor) as connection:
            for kind, rows in kinds:
                changes.apply(
                    self._database, connection, self._visitor, kind, rows, self._change.id, label
                )
            self._check_open()  # a long write may have been stopped meanwhile
            self._change.made = True

    def _check_open(self) -> None:
        if not self._change.open:
            raise RuntimeError("records are written only during a call of a changes=True tool")

    def _load(self, query: sa.Executable, **given: str) -> dict[str, R]:
        rows = self._rows(query, **given)
        return {row.key: self._model.model_validate(row.value) for row in rows}

    def _rows(self, query: sa.Executable, **given: str) -> Sequence[Any]:
        mine = {"whose": self._visitor, "of": self._kind}
        with self._database.read() as connection:
            return connection.execute(query, mine | given).all()


def _matching(words: Iterable[str], where: Mapping[str, str] | None) -> list[Any]:
    return [
        *(records.c.words.contains(word.casefold(), autoescape=True) for word in words),
        *(records.c.value[name].as_string() == value for name, value in (where or {}).items()),
    ]


def _row(value: BaseModel) -> changes.Row:
    words = value.search_text() if hasattr(value, "search_text") else ""
    return [words.casefold(), value.model_dump(mode="json")]
