"""Daily counts, and the flags that replicas share."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from agent.store.database import Database
from agent.store.schema import counters, flags


class Quota(NamedTuple):
    name: str
    subject: str  # a visitor, an address, or "" for everyone together
    limit: int | None


class Counters:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._set = database.upsert(counters, "amount")
        self._get = sa.select(counters.c.amount).where(
            *(counters.c[name] == sa.bindparam(name) for name in ("day", "name", "subject"))
        )
        self._flag = sa.select(flags.c.value).where(flags.c.name == sa.bindparam("name"))

    def spend(self, day: str, quotas: Sequence[Quota], amount: int = 1) -> Quota | None:
        """Add to all the counts, or to none and return the quota that would be passed."""
        with self._database.write("counters", durable=False) as connection:
            rows = []
            for quota in quotas:
                key = {"day": day, "name": quota.name, "subject": quota.subject}
                total = (connection.scalar(self._get, key) or 0) + amount
                if quota.limit is not None and total > quota.limit:
                    return quota
                rows.append(key | {"amount": total})
            connection.execute(self._set, rows)
        return None

    def left(self, day: str, quotas: Sequence[Quota]) -> int:
        """How much the tightest of the quotas still allows."""
        with self._database.read() as connection:
            amounts = [
                quota.limit - (connection.scalar(self._get, {"day": day, **quota._asdict()}) or 0)
                for quota in quotas
                if quota.limit is not None
            ]
        return max(0, min(amounts))

    def totals(self, since: str) -> dict[tuple[str, str], int]:
        """Everyone's counts together, by day and name."""
        query = sa.select(counters).where(counters.c.day >= since, counters.c.subject == "")
        with self._database.read() as connection:
            return {(row.day, row.name): row.amount for row in connection.execute(query)}

    def flag(self, name: str) -> str | None:
        with self._database.read() as connection:
            value: str | None = connection.scalar(self._flag, {"name": name})
        return value

    def set_flag(self, name: str, value: str, *, replace: bool = True) -> None:
        statement = self._database.upsert(flags, *(["value"] if replace else []))
        with self._database.write() as connection:
            connection.execute(statement, {"name": name, "value": value})
