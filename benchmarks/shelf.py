"""How fast the shelf is, and how much of the prompt it takes, at a large size and at ten times it.

    python -m benchmarks.shelf [--books 20000 200000] [--xlsx]

The books are generated, in the layout of a Goodreads export. Tools run as the `tool` command runs
them, on a temporary SQLite file.
"""

import argparse
import asyncio
import csv
import io
import json
import random
import resource
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from agent import Context, File
from agent.direct import Bench
from agent.evidence.words import estimate_tokens
from agent.runtime import Runtime
from agent.settings import Settings
from agent.visitor import Visitor
from tools.books import list_books
from tools.books.shelf import shelf_state

REPEATS = 15
COLUMNS = (
    "Book Id,Title,Author,Author l-f,Additional Authors,ISBN,ISBN13,My Rating,Publisher,Binding,"
    "Number of Pages,Year Published,Original Publication Year,Date Read,Date Added,Bookshelves,"
    "Bookshelves with positions,Exclusive Shelf,My Review,Spoiler,Private Notes,Read Count,"
    "Owned Copies"
)
WORDS = (
    "winter garden river shadow house letter silent empire glass forêt journey island daughter"
    " night stone memory crown harbour orchard lantern"
)


def library(size: int) -> list[list[str]]:
    chance, words, columns = random.Random(1), WORDS.split(), COLUMNS.split(",")
    rows = [columns]
    for number in range(size):
        title = f"{' '.join(chance.sample(words, 3)).title()} {number}"
        status = chance.choice(["read"] * 12 + ["to-read"] * 7 + ["currently-reading"])
        day = f"{chance.randint(2005, 2025)}/{chance.randint(1, 12):02}/{chance.randint(1, 28):02}"
        isbn = f"978{number:09}"
        isbn += str(-sum(int(d) * (3 if at % 2 else 1) for at, d in enumerate(isbn)) % 10)
        book = {
            "Book Id": str(number),
            "Title": f"{title} (Saga, #{number % 9 + 1})" if number % 4 == 0 else title,
            "Author": " ".join(chance.sample(words, 2)).title(),
            "ISBN13": f'="{isbn}"',
            "My Rating": str(chance.randint(1, 5) if status == "read" else 0),
            "Publisher": "Harbour Press",
            "Binding": "Paperback",
            "Number of Pages": str(chance.randint(90, 900)),
            "Date Read": day if status == "read" else "",
            "Date Added": day,
            "Bookshelves": chance.choice(["", "", "favourites", "owned, history"]),
            "Exclusive Shelf": status,
            "My Review": " ".join(chance.choices(words, k=60)) if number % 10 == 0 else "",
        }
        rows.append([book.get(column, "") for column in columns])
    return rows


def as_csv(rows: list[list[str]]) -> File:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return File("library.csv", text.getvalue().encode())


def as_xlsx(rows: list[list[str]]) -> File:
    import openpyxl

    workbook, data = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = workbook.create_sheet()
    for row in rows:
        sheet.append([cell.strip('="') or None for cell in row])
    workbook.save(data)
    return File("library.xlsx", data.getvalue())


async def report(label: str, *runs: Callable[[], Awaitable[object]]) -> None:
    wall, cpu = [], []
    for run in runs:
        started, used = time.perf_counter(), time.process_time()
        await run()
        wall.append(time.perf_counter() - started)
        cpu.append(time.process_time() - used)
    wall_ms, cpu_ms = (statistics.median(times) * 1000 for times in (wall, cpu))
    print(f"  {label:24}{wall_ms:10,.1f} ms  ({cpu_ms:,.1f} ms of CPU)", flush=True)


async def measure(runtime: Runtime, file: File) -> None:
    bench = Bench(runtime, Visitor(), [file])

    async def call(name: str, **arguments: object) -> None:
        result = await bench.call(name, json.dumps(arguments))
        if not result.ok:
            raise SystemExit(result.text)

    context = Context(bench.turn, list_books)
    summarise = partial(asyncio.to_thread, shelf_state, context)
    await report("summary, empty shelf", *[summarise] * REPEATS)
    await report("import", partial(call, "import_books", file=file.name))
    await report("second import", partial(call, "import_books", file=file.name))
    await report("add", *(partial(call, "add_book", title=f"New {n}") for n in range(REPEATS)))
    searches: dict[str, dict[str, object]] = {
        "search, one match": {"query": "new 14"},
        "search, many matches": {"query": "winter"},
        "search with a status": {"query": "winter", "status": "reading"},
        "list a status": {"status": "read"},
    }
    for label, arguments in searches.items():
        await report(label, *[partial(call, "list_books", **arguments)] * REPEATS)
    await report("panel", *[partial(call, "show_shelf")] * REPEATS)
    await report("summary", *[summarise] * REPEATS)
    summary = shelf_state(context)["shelf"]
    print(f"  the summary has {len(summary)} characters, about {estimate_tokens(summary)} tokens")
    print(f"  peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--books", type=int, nargs="+", default=[20_000, 200_000])
    parser.add_argument("--xlsx", action="store_true", help="import a workbook instead of CSV")
    options = parser.parse_args()
    for size in options.books:
        file = (as_xlsx if options.xlsx else as_csv)(library(size))
        print(f"{size:,} books, {len(file.data) / 2**20:.1f} MB")
        with tempfile.TemporaryDirectory() as folder:
            runtime = Runtime(Settings(data_dir=Path(folder), database_url=None))
            try:
                await measure(runtime, file)
            finally:
                await runtime.close()


if __name__ == "__main__":
    asyncio.run(main())
