"""What public visitors may spend of the host's money. The owner is never capped."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import UTC, datetime, time, timedelta
from functools import partial
from hashlib import sha256
from typing import Literal

from agent.errors import Problem
from agent.events import Usage
from agent.files import File
from agent.settings import Settings
from agent.store import Store
from agent.store.counters import Quota
from agent.visitor import Visitor

Resource = Literal["turns", "research", "pictures", "actions"]

WRONG_GUESSES = 50  # of the passcode, from one address in a day
REPLY_TOKENS = 1_000  # held for each reply while it is written
_NOUNS = {
    "turns": "questions",
    "research": "deep research",
    "pictures": "pictures",
    "actions": "uploads and actions",
    "tokens": "model use",
}


class CapReached(Problem):
    """Trying again will not help until the caps reset, or the owner lifts a pause."""


class Caps:
    """Days are UTC days. All methods but `meter` block."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store

    def spend(self, visitor: Visitor, *resources: Resource) -> str:
        """Count one of each and return the day, or count none and raise CapReached."""
        self.check_pause(visitor)
        return self._count(visitor, resources)

    def count_action(self, visitor: Visitor) -> None:
        """For work that costs no money and stays on this server, so a pause allows it."""
        self._count(visitor, ["actions"])

    def refund(self, visitor: Visitor, day: str, *resources: Resource) -> None:
        """For what was counted and could not begin. It counts as an action, so tries run out."""
        counters = self._store.counters
        if not visitor.is_owner and not counters.spend(day, self._quotas(visitor, "actions")):
            quotas = [q._replace(limit=None) for r in resources for q in self._quotas(visitor, r)]
            counters.spend(day, quotas, -1)

    def check_pause(self, visitor: Visitor) -> None:
        if not visitor.is_owner and self.paused:
            raise CapReached("The owner has paused this site for now.")

    def guess(self, visitor: Visitor, right: bool) -> None:
        """Count a try of the passcode. After too many wrong ones, the right one is refused too."""
        quota = Quota("guesses", _address(visitor), WRONG_GUESSES)
        counters = self._store.counters
        if not counters.left(_today(), [quota]) or (
            not right and counters.spend(_today(), [quota])
        ):
            raise CapReached(f"Too many wrong passcodes. Try again after {reset_time(visitor)}.")

    def left(self, visitor: Visitor, resource: Resource) -> int:
        return self._store.counters.left(_today(), self._quotas(visitor, resource))

    @asynccontextmanager
    async def meter(self, visitor: Visitor, usage: Usage, own_key: bool) -> AsyncIterator[None]:
        """Hold a model call's likely tokens first, so that calls at once cannot pass the cap.

        However the call ends, what `usage` then says is charged instead.
        """
        if visitor.is_owner or own_key:
            yield
            return
        quota = Quota("tokens", "", self._settings.tokens_per_day)
        day, held = _today(), usage.input + REPLY_TOKENS

        def hold() -> None:
            self.check_pause(visitor)
            self._take(visitor, day, [quota], held)

        await asyncio.to_thread(hold)
        try:
            yield
        finally:
            owed, unlimited = usage.total - held, quota._replace(limit=None)
            await asyncio.to_thread(self._store.counters.spend, day, [unlimited], owed)

    def message_chars(self, visitor: Visitor) -> int:
        settings = self._settings
        return settings.message_chars if visitor.is_owner else settings.visitor_message_chars

    def check_message(self, visitor: Visitor, text: str) -> None:
        if len(text) > (limit := self.message_chars(visitor)):
            raise Problem(
                f"The message has {len(text):,} characters, and the limit is {limit:,}. "
                "Attach it as a file instead."
            )

    def upload_mb(self, visitor: Visitor) -> int:
        return self._settings.upload_mb if visitor.is_owner else self._settings.visitor_upload_mb

    def keep_file(self, visitor: Visitor, conversation: str | None, file: File) -> str:
        """Store a file if there is room for it, and return its id."""
        check = partial(self.check_storage, visitor, len(file.data))
        return self._store.files.add(visitor.id, conversation, file, check)

    def check_storage(self, visitor: Visitor, more: int) -> None:
        if visitor.is_owner:
            return
        mine, everyone = self._store.visitors.stored_bytes(visitor.id)
        if mine + more > (limit := self._settings.storage_mb_per_visitor) * 2**20:
            raise CapReached(f"You are at the storage limit of {limit} MB. Delete a conversation.")
        if everyone + more > self._settings.storage_mb * 2**20:
            raise CapReached("This site's storage for visitors is full.")

    def most_running(self, visitor: Visitor) -> tuple[int, int] | None:
        limits = self._settings.running_per_visitor, self._settings.running_turns
        return None if visitor.is_owner else limits

    @property
    def paused(self) -> bool:
        return self._store.counters.flag("paused") == "yes"

    def pause(self, paused: bool) -> None:
        self._store.counters.set_flag("paused", "yes" if paused else "no")

    def recent_use(self, days: int) -> dict[str, dict[str, int]]:
        """Visitors' use by day, oldest first, then by resource."""
        today = datetime.now(UTC).date()
        dates = [str(today - timedelta(days=back)) for back in reversed(range(days))]
        totals = self._store.counters.totals(dates[0])
        return {day: {name: totals.get((day, name), 0) for name in _NOUNS} for day in dates}

    def _quotas(self, visitor: Visitor, resource: Resource) -> list[Quota]:
        s = self._settings
        each, in_all = {
            "turns": (s.turns_per_visitor, s.turns_per_day),
            "research": (s.research_per_visitor, s.research_per_day),
            "pictures": (s.pictures_per_visitor, s.pictures_per_day),
            "actions": (s.actions_per_address, None),
        }[resource]
        # A household or a classroom shares one address.
        per_address = each if resource == "actions" else each * 5
        if resource == "turns":
            given = s.turns_per_address
            per_address = max(per_address, 200) if given is None else given
        return [
            Quota(resource, visitor.id, each),
            Quota(resource, _address(visitor), per_address),
            Quota(resource, "", in_all),
        ]

    def _count(self, visitor: Visitor, resources: Sequence[Resource]) -> str:
        day = _today()
        if not visitor.is_owner:
            self._take(visitor, day, [q for r in resources for q in self._quotas(visitor, r)], 1)
            self._store.visitors.keep(visitor.id)  # so that what they now store can expire
        return day

    def _take(self, visitor: Visitor, day: str, quotas: list[Quota], amount: int) -> None:
        if full := self._store.counters.spend(day, quotas, amount):
            whose = {visitor.id: "your", "": "this site's"}.get(full.subject, "your network's")
            raise CapReached(
                f"You have reached {whose} daily limit for {_NOUNS[full.name]}. "
                f"It resets at {reset_time(visitor)}."
            )


def reset_time(visitor: Visitor) -> str:
    midnight = datetime.combine(datetime.now(UTC).date() + timedelta(days=1), time(), UTC)
    return f"{midnight.astimezone(visitor.now().tzinfo):%H:%M %Z}"


def _address(visitor: Visitor) -> str:
    return "address " + sha256(visitor.address.encode()).hexdigest()[:16]


def _today() -> str:
    return str(datetime.now(UTC).date())
