"""extract_content and read_attachment: one document, by question or part by part."""

import asyncio
import re
from hashlib import sha256
from urllib.parse import unquote

from agent import Context, FileName, Problem, Result, Source, best_passages, tool
from tools._http import Refused
from tools._wording import count
from tools.web.pages import already_read, cite_old_copy, is_fresh, note_fetched, read_page
from tools.web.quoting import WEAK, quote
from tools.web.reading import Reader
from tools.web.reading.parts import carried_over, from_page, page_notes, split
from tools.web.sites import Sites

LONGEST_QUESTION = 1_000
PART_BYTES_PER_TOKEN = 8  # so a part is about twice the evidence of a search, in any script
_BARE_ADDRESS = re.compile(r"[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)")
_PAGE_IN_FRAGMENT = re.compile(r"(?:^|[&#])page=0*([1-9]\d{0,8})\b", re.I)


@tool(seconds=45, once=True, outside=True)
async def extract_content(
    url: str, context: Context, question: str | None = None, part: int | None = None
) -> Result:
    """Read a web page or PDF: the passages on a question, or else part by part."""
    url = url.strip().removeprefix("<").removesuffix(">")
    address, _, fragment = url.partition("#")
    page = int(match[1]) if (match := _PAGE_IN_FRAGMENT.search(fragment)) else None
    file = url.rpartition("#")[0] if page else url  # A file's name may itself have a "#" in it.
    if name := _attachment_meant(context, file):
        return await _show(context, await _open_attachment(context, name), question, part, page)
    address = f"https://{address}" if _BARE_ADDRESS.match(address) else address
    return await _show(context, await _open_page(context, address), question, part, page)


@tool(seconds=45, once=True, outside=True, opens=lambda file: True)
async def read_attachment(
    file: FileName, context: Context, question: str | None = None, part: int | None = None
) -> Result:
    """Read an attached file: the passages on a question, or else part by part."""
    return await _show(context, await _open_attachment(context, file), question, part)


def _attachment_meant(context: Context, url: str) -> str | None:
    """Models also write report.pdf as file:///report.pdf, or under a folder of their invention."""
    name = unquote(url).rpartition("/")[2]
    attached = {card.title for card in context.sources if not card.url}
    is_web = url.lower().startswith("http") and "://" in url
    return name if name in attached and not is_web else None


async def _open_page(context: Context, url: str) -> Source:
    if known := await already_read(context, url):
        if is_fresh(context, known):
            return _cite_again(context, known)
        url = known.url  # so that it keeps its number
    context.shared(Reader).warm()
    await context.approve_address(url)
    try:
        document = await read_page(context, url, await asyncio.to_thread(Sites, context))
    except Refused:
        raise
    except Problem as problem:
        if known:
            return cite_old_copy(context, known, str(problem))
        context.cite(url, "", "", status="failed", note=str(problem))
        raise Problem(f"The page could not be read. {problem}") from None
    source = context.cite(url, document.title, document.text, date=document.date)
    note_fetched(context, source)
    return source


async def _open_attachment(context: Context, name: str) -> Source:
    file = await asyncio.to_thread(context.file, name)
    # A new version of a file is often attached under the old name.
    digest = (await asyncio.to_thread(sha256, file.data)).hexdigest()[:16]
    digests = context.memory.setdefault("attachments", {})
    known = await asyncio.to_thread(context.source, file.name)
    if known and digests.get(file.name) == digest:
        return _cite_again(context, known)
    try:
        document = await context.shared(Reader).read(file.data, name=file.name)
    except Problem as problem:
        context.cite("", file.name, "", status="failed", note=str(problem))
        raise Problem(f"{file.name} could not be read. {problem}") from None
    digests[file.name] = digest
    return context.cite("", file.name, document.text, date=document.date)


def _cite_again(context: Context, source: Source) -> Source:
    return context.cite(source.url, source.title, source.text, date=source.date)


async def _show(
    context: Context,
    source: Source,
    question: str | None,
    part: int | None,
    page: int | None = None,
) -> Result:
    question = (question or "").strip()[:LONGEST_QUESTION]
    pages = source.text.count("\f")
    notes = await asyncio.to_thread(page_notes, source.text, question, page) if pages else []
    page = page if page and page <= pages else None
    tokens = context.evidence_tokens
    text = await asyncio.to_thread(_excerpt, source, question, part or 1, page, tokens)
    data = {**source.model_dump(), "pages": pages or None}
    return Result("\n\n".join([text, *notes]), data, summary=f"Read {source.title[:60]}")


def _excerpt(source: Source, question: str, part: int, page: int | None, tokens: int) -> str:
    """Whatever is shown, the last line says what was not."""
    text = source.text
    spans = split(text, tokens * PART_BYTES_PER_TOKEN)
    if len(spans) == 1 and (question or part == 1):
        return source.quote([text])
    size = count(len(spans), "part")
    if pages := text.count("\f"):
        size += f" ({count(pages, 'page')})"
    if question and part == 1:
        queries = [question, f"page {page} {question}"] if page else [question]
        selection = best_passages([text], queries, tokens)
        unread = (
            f"These are only the best passages of {size}; the rest went unread. "
            "Ask another question, or give a part and no question."
        )
        weak = [WEAK] if selection.weak else []
        return "\n\n".join([quote(source, selection.passages), *weak, unread])
    if not 1 <= part <= len(spans):
        raise Problem(f"There is no part {part}: this document has {size}.")
    start, end = spans[part - 1]
    extent = f"is part {part}"
    if page and part == 1:
        start, part = from_page(text, page, spans)
        end = spans[part - 1][1]
        extent = f"runs from page {page} to the end of part {part}"
    onward = (
        f"Give part={part + 1} to read on, or a question." if end < len(text) else "It ends here."
    )
    shown = source.quote([*carried_over(text, start, end), text[start:end]])
    return f"{shown}\n\nThis {extent} of {size}; the others are not shown. {onward}"
