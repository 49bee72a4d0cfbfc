"""One turn's searches and page reads: started early, and waited for no longer than is useful."""

import asyncio
import math
import time
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field, replace
from typing import Any

from agent import Context, Problem, Source
from tools._http import Http
from tools.web.engines import Hit, Query
from tools.web.pages import already_read, is_fresh, read_page
from tools.web.reading import Document, Reader
from tools.web.searcher import Searcher
from tools.web.sites import Sites, identity

ENOUGH = 4  # pages read, after which stragglers are left behind
PAGES = 6  # started by one search, between its queries
PAGES_EACH = 2  # but at least this many for each query
PAGES_FOR_QUESTION = ENOUGH - 1  # so that the user's words alone are never enough
SPARE_PAGES = 3  # for each query, in place of pages that fail

MOMENT = 0.15  # seconds that any page gets
FAIR_CHANCE = 1.0  # for a page whose query has nothing new to show
PATIENCE = 4.0  # for a page while too few are read, and for a slow query
LONGEST = 25.0


@dataclass(eq=False)
class Reading:
    """One result's page. It has neither a document nor a problem until it has arrived."""

    hit: Hit
    lead: "Lead"  # the first that wanted it
    started: float = field(default_factory=time.monotonic)
    seconds: float = 0
    document: Document | None = None
    problem: str = ""
    known: bool = False  # the model has been shown it before
    earlier: Source | None = None  # the conversation's copy
    reused: bool = False  # that copy is the document

    @property
    def pending(self) -> bool:
        return not (self.document or self.problem)


@dataclass(eq=False)
class Lead:
    """One query, and the pages that it led to, best first."""

    query: Query
    quota: int
    started: float = field(default_factory=time.monotonic)
    unread: list[Hit] | None = None  # None until the search has ended
    problem: str = ""
    readings: list[Reading] = field(default_factory=list)


class Gathering:
    """Get it with `context.per_turn(Gathering)`."""

    def __init__(self) -> None:
        self._leads: dict[Query, Lead] = {}
        self._readings: dict[str, Reading] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._question: Lead | None = None  # the user's own words, until a search has used them

    def head_start(self, context: Context, query: Query, is_question: bool) -> None:
        if all(known.text != query.text for known in self._leads):
            lead = self._lead(context, query, PAGES_FOR_QUESTION if is_question else PAGES_EACH)
            self._question = lead if is_question else self._question

    async def gather(
        self, context: Context, queries: list[Query], arrived: Callable[[Reading], None]
    ) -> list[Lead]:
        """Search and read. The leads are the queries', then perhaps that of the user's words."""
        quota = max(PAGES_EACH, math.ceil(PAGES / len(queries)))
        leads = [self._lead(context, query, quota) for query in queries]
        question, self._question = self._question, None
        # Those words were searched with no filter, so their results may not be what is wanted.
        if question in leads or queries[0].recency or queries[0].news:
            question = None
        if question:
            leads.append(question)

        sites = await asyncio.to_thread(Sites, context)
        reported: set[Reading] = set()
        last_moment = time.monotonic() + LONGEST
        while True:
            too_few = len(_read(leads)) < ENOUGH
            for lead in leads:
                self._start_pages(context, lead, sites, replacing=too_few)
            for reading in readings_of(leads):
                if not reading.pending and reading not in reported:
                    reported.add(reading)
                    arrived(reading)
            left = min(last_moment, _worth_waiting_until(leads, question)) - time.monotonic()
            if left <= 0 or not self._tasks:
                break
            await asyncio.wait(self._tasks, timeout=left, return_when=asyncio.FIRST_COMPLETED)

        for reading in _read(leads):
            reading.known = True
        return leads

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _lead(self, context: Context, query: Query, quota: int) -> Lead:
        if not self._leads:
            context.shared(Reader).warm()
        if query not in self._leads or self._leads[query].problem:
            self._leads[query] = Lead(query, quota)
            self._spawn(self._search(context, self._leads[query]))
        lead = self._leads[query]
        lead.quota = max(lead.quota, quota)
        return lead

    def _spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _search(self, context: Context, lead: Lead) -> None:
        try:
            hits = await context.shared(Searcher).search(context.shared(Http), lead.query)
            sites = await asyncio.to_thread(Sites, context)
        except Exception as error:
            lead.unread, lead.problem = [], _cause(error)
            return
        allowed = [hit for hit in hits if not sites.blocks(hit.url)]
        if hits and not allowed:
            lead.problem = "Every result is from a blocked site."
        lead.unread = sorted(allowed, key=lambda hit: not sites.prefers(hit.url))
        self._start_pages(context, lead, sites, replacing=False)

    def _start_pages(self, context: Context, lead: Lead, sites: Sites, replacing: bool) -> None:
        """Pages that another query has started cost nothing, so they do not use up the quota."""
        failed = sum(bool(reading.problem) for reading in lead.readings if reading.lead is lead)
        quota = lead.quota + (min(failed, SPARE_PAGES) if replacing else 0)
        while lead.unread and sum(reading.lead is lead for reading in lead.readings) < quota:
            hit = lead.unread.pop(0)
            key = identity(hit.url)
            if key not in self._readings:
                self._readings[key] = Reading(hit, lead)
                self._spawn(_read_page(context, self._readings[key], sites))
            if self._readings[key] not in lead.readings:
                lead.readings.append(self._readings[key])


def readings_of(leads: list[Lead]) -> list[Reading]:
    return list(dict.fromkeys(reading for lead in leads for reading in lead.readings))


def _read(leads: list[Lead]) -> list[Reading]:
    return [reading for reading in readings_of(leads) if reading.document]


def _worth_waiting_until(leads: list[Lead], question: Lead | None) -> float:
    """When the last thing under way will have had its chance."""
    read = _read(leads)
    times = sorted(reading.seconds for reading in read)
    first_arrival = min((reading.started + reading.seconds for reading in read), default=math.inf)
    ends = []
    for lead in leads:
        if lead.unread is None and (lead is not question or len(times) < ENOUGH):
            ends.append(max(lead.started, first_arrival) + PATIENCE)
        new = [reading for reading in lead.readings if reading.document and not reading.known]
        if len(times) < ENOUGH:  # a slow network shows in the pages that did arrive
            chance = max(PATIENCE, 2 * max(times, default=math.inf))
        elif any(reading.lead is question for reading in new):  # the head start guessed right
            chance = MOMENT
        else:  # a page that started late may yet be one of the fastest
            chance = max(times[ENOUGH - 1], MOMENT if new else FAIR_CHANCE)
        ends += [reading.started + chance for reading in lead.readings if reading.pending]
    return max(ends, default=0)


async def _read_page(context: Context, reading: Reading, sites: Sites) -> None:
    query = reading.lead.query
    try:
        if source := await already_read(context, reading.hit.url):
            reading.hit, reading.earlier = replace(reading.hit, url=source.url), source
        if source and is_fresh(context, source) and not (query.recency or query.news):
            reading.known = reading.reused = True
            reading.document = Document(source.title, source.text, source.date)
        else:
            reading.document = await read_page(context, reading.hit.url, sites)
    except Exception as error:
        reading.problem = _cause(error)
    reading.seconds = time.monotonic() - reading.started


def _cause(error: Exception) -> str:
    """One query's or page's failure, whatever it is, must not lose the others."""
    return str(error) if isinstance(error, Problem) else f"It failed with {type(error).__name__}."
