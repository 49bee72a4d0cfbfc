"""web_search: one step from queries to numbered passages."""

import asyncio
import json
from contextlib import suppress
from typing import Annotated, Any, TypedDict, get_args

from pydantic import BeforeValidator

from agent import Context, Problem, Result, Source, best_passages, tool
from tools._wording import count
from tools.web.engines import Query, Recency
from tools.web.gathering import Gathering, Lead, Reading, readings_of
from tools.web.pages import cite_old_copy, note_fetched
from tools.web.quoting import WEAK, quote

MOST_QUERIES = 8
LONGEST_QUERY = 400
REMEMBERED = 6
GLIMPSE_TOKENS = 50  # of a source that had none of the best passages
ROOMY_TOKENS = 800  # with less, only the sources that matter most are shown


class State(TypedDict):
    queries: list[str]


def _state(context: Context) -> State:
    return {"queries": context.memory.get("queries", [])}


def _as_list(value: object) -> object:
    """Small models write one bare query, or the list's JSON inside a string."""
    if isinstance(value, str):
        with suppress(ValueError):
            return json.loads(value) if value.startswith('["') else [value]
        return [value]
    return value


def _tidy(texts: list[str]) -> list[str]:
    tidied = (" ".join(text.split())[:LONGEST_QUERY] for text in texts)
    return list({text.casefold(): text for text in tidied if text}.values())


def _warm(context: Context, arguments: dict[str, Any]) -> None:
    recency = arguments.get("recency") if arguments.get("recency") in get_args(Recency) else None
    written = _as_list(arguments.get("queries"))
    for text in _tidy(written)[:MOST_QUERIES] if isinstance(written, list) else []:
        query = Query(text, recency, arguments.get("news") is True)
        context.per_turn(Gathering).head_start(context, query, [text] == _tidy([context.question]))


@tool(
    seconds=40,
    once=True,
    outside=True,
    state=_state,
    warm=_warm,
    check={"queries": ["public library"]},
)
async def web_search(
    queries: Annotated[list[str], BeforeValidator(_as_list)],
    context: Context,
    recency: Recency | None = None,
    news: bool | None = None,
) -> Result:
    """Search the web and read the best pages.

    Args:
        queries: 1 to 3 short queries.
    """
    texts = _tidy(queries)
    if not 0 < len(texts) <= MOST_QUERIES:
        raise Problem(f"Give between 1 and {MOST_QUERIES} queries that are not empty.")
    earlier = _state(context)["queries"]
    context.memory["queries"] = [*(old for old in earlier if old not in texts), *texts][
        -REMEMBERED:
    ]

    sources: dict[Reading, Source] = {}

    def cite(reading: Reading) -> None:
        sources[reading] = _cite(context, reading)

    asked = [Query(text, recency, bool(news)) for text in texts]
    leads = await context.per_turn(Gathering).gather(context, asked, cite)
    for reading in readings_of(leads):
        if reading not in sources:
            cite(reading)
    troubles = [trouble for lead in leads[: len(asked)] if (trouble := _trouble(lead))]
    searched = f"Searched {count(len(asked), 'query', 'queries')}"
    if not any(source.text for source in sources.values()):
        return _nothing(context, leads[: len(asked)], list(sources.values()), troubles, searched)

    found = [[sources[reading] for reading in lead.readings] for lead in leads]
    # A follow-up, such as "and the second one?", would only mislead the choice of passages.
    wanted = texts if earlier else _tidy([*texts, context.question])
    evidence = await asyncio.to_thread(_evidence, found, wanted, context.evidence_tokens)
    read = sum(source.status == "read" for source in sources.values())
    return Result(
        "\n\n".join([*evidence, *troubles]),
        _data(list(sources.values())),
        summary=f"{searched}, read {count(read, 'page')}",
    )


def _cite(context: Context, reading: Reading) -> Source:
    hit, document = reading.hit, reading.document
    if document:
        title = document.title or hit.title
        source = context.cite(hit.url, title, document.text, date=document.date or hit.date)
        if not reading.reused:
            note_fetched(context, source)
        return source
    cause = reading.problem or "It had not loaded in time."
    if reading.earlier:
        return cite_old_copy(context, reading.earlier, cause)
    return context.cite(
        hit.url,
        hit.title,
        hit.snippet,
        status="snippet" if hit.snippet else "failed",
        date=hit.date,
        note=cause,
    )


def _evidence(found: list[list[Source]], wanted: list[str], tokens: int) -> list[str]:
    """The best passages of all, and a glimpse of what they leave out. `found` is by query."""
    sources = sorted({s.n: s for group in found for s in group}.values(), key=lambda s: s.n)
    texts = [source.text for source in sources]
    selection = best_passages(texts, wanted, tokens * 5 // 6)
    chosen = {
        source.n: [passage for passage in selection.passages if passage.document == i]
        for i, source in enumerate(sources)
    }
    spare = tokens // 4
    for group in found:  # every query is represented, whatever it costs
        readable = [source for source in group if source.text]
        if readable and not any(chosen[source.n] for source in group):
            chosen[readable[0].n] = best_passages(
                [readable[0].text], wanted, GLIMPSE_TOKENS
            ).passages
            spare -= GLIMPSE_TOKENS
    for source in sorted(sources, key=lambda source: source.status != "read"):
        if not chosen[source.n] and source.text and tokens >= ROOMY_TOKENS and spare > 0:
            chosen[source.n] = best_passages([source.text], wanted, GLIMPSE_TOKENS).passages
            spare -= GLIMPSE_TOKENS
    quoted = [quote(source, chosen[source.n]) for source in sources if chosen[source.n]]
    return [*quoted, WEAK] if selection.weak else quoted


def _trouble(lead: Lead) -> str:
    if lead.unread is None:
        return f'The search for "{lead.query.text}" was too slow, and was left out.'
    if lead.problem:
        return f'The search for "{lead.query.text}" failed. {lead.problem}'
    if not lead.readings:
        return f'The search for "{lead.query.text}" gave no results.'
    return ""


def _nothing(
    context: Context, leads: list[Lead], sources: list[Source], troubles: list[str], searched: str
) -> Result:
    if sources:
        troubles = [*troubles, "None of the results could be read."]
    context.notice(f"Nothing was found on the web. {troubles[0]}")
    advice = "Nothing was found, which does not show that there is nothing. Invent no sources."
    if leads[0].query.recency or leads[0].query.news:
        advice += " Try again without recency and news."
    return Result(
        "\n".join([*(source.quote([]) for source in sources), *troubles, advice]),
        _data(sources),
        summary=f"{searched}, found nothing",
        ok=not all(lead.problem for lead in leads),
    )


def _data(sources: list[Source]) -> dict[str, Any]:
    return {"sources": [s.card().model_dump() for s in sorted(sources, key=lambda s: s.n)]}
