"""Each feature through the page, the API and the terminal, at its usual size and ten times it."""

import argparse
import json
import random
import sys
from contextlib import ExitStack
from statistics import median

import gradio_client
from reportlab.pdfgen.canvas import Canvas

from benchmarks.rig import report
from benchmarks.rig.browser import Tab, chromium
from benchmarks.rig.crowd import rush
from benchmarks.rig.model import LAST_WORD, PacedModel, prose
from benchmarks.rig.processes import RAISED_CAPS, Dogeared, cpu_of, timed
from tests.served import Client

QUESTION = "Tell me about the sea."
HEADER = ["Size", "Measure", "Usual", "Ten times", "Growth"]


class Place:
    """A new server with every way in to it. The model does not wait unless a feature makes it."""

    def __init__(self, stack, browser, *flags, **settings):
        self.model = stack.enter_context(PacedModel())
        self.model.hurry.set()
        self.server = stack.enter_context(Dogeared(self.model, *flags, **settings))
        self.client = Client(self.server.url)
        self.client.ask(QUESTION)
        self.api = gradio_client.Client(self.server.url, verbose=False, analytics_enabled=False)
        stack.callback(self.api.close)
        self.tab = stack.enter_context(Tab(browser, self.server)).open()

    def ask_api(self, conversation=""):
        assert LAST_WORD in self.api.predict(QUESTION, conversation=conversation, api_name="/ask")

    def ask_terminal(self, *flags, question=QUESTION):
        assert LAST_WORD in self.server.terminal("ask", question, *flags)

    def download(self, path):
        self.client.get(path).raise_for_status()


def typical(action, *arguments):
    return median(timed(action, *arguments) for _ in range(3))


def conversations(place, size):
    place.client.ask("Where is the oldest needle?")
    for n in range(size - 2):
        place.client.ask(f"{QUESTION} {n}")

    def search():
        place.tab.page.fill("#search", "needle")
        place.tab.until("document.querySelector('#conversations a')?.text.includes('needle')")

    yield "Page: load", typical(place.tab.open)
    yield "Page: search them", timed(search)
    yield "Page: download all data", typical(place.download, "data")
    yield "API: a new turn", typical(place.ask_api)
    yield "Terminal: a new turn", typical(place.ask_terminal)


def messages(place, size):
    key = None
    for _ in range(size // 2):
        key = place.client.ask(QUESTION, conversation=key)
    yield "Page: open", typical(place.tab.open, key)
    yield "Page: export as Markdown", typical(place.download, f"conversations/{key}/export.md")
    yield "API: a turn", typical(place.ask_api, key)
    yield "Terminal: a turn", typical(place.ask_terminal, "--conversation", key)
    place.model.hurry.clear()
    yield from _streaming(place.tab.open(key), place.server)


def answer(place, size):
    place.model.will_answer(size)
    yield "Terminal: a turn", typical(place.ask_terminal)
    place.model.hurry.clear()
    yield from _streaming(place.tab, place.server)
    yield "API: server CPU while streaming", cpu_of(place.server, place.ask_api)


def pdf(place, size):
    path, fact = place.server.folder / "report.pdf", "The vault code is 4417."
    canvas = Canvas(str(path))
    for number in range(size):
        text = canvas.beginText(50, 800)
        words = prose(500, number).split()
        text.textLines([" ".join(words[at : at + 20]) for at in range(0, len(words), 20)])
        text.textLine(fact if number == size * 4 // 5 else "")
        canvas.drawText(text)
        canvas.showPage()
    canvas.save()
    question = "What is the vault code?"

    def in_page():
        place.tab.page.set_input_files("#file", path)
        place.tab.ask(question)

    def in_terminal():
        place.ask_terminal("--attach", path, question=question)

    for way, ask in [("Page", in_page), ("Terminal", in_terminal)]:
        place.model.forget()
        yield f"{way}: attach and ask", timed(ask)
        assert fact in str(place.model.bodies), "the model never read the fact"


def books(place, size):
    path, tab, chance = place.server.folder / "goodreads.csv", place.tab, random.Random(0)

    def name():
        return "".join(
            chance.choice("bdklmnrst") + chance.choice("aeiou") for _ in range(4)
        ).title()

    rows = (f"The {name()} of {name()},{name()} {name()},{n % 6},read" for n in range(size))
    path.write_text("\n".join(["Title,Author,My Rating,Exclusive Shelf", *rows]))

    def attach():
        tab.page.set_input_files("#file", path)
        tab.ask("Import these.")

    def open_shelf():
        tab.page.click("[data-get='panels/show_shelf']")
        tab.until(
            "n => document.querySelector('dialog').textContent.includes(n)", f"{size:,} books"
        )

    def in_page(tool, **arguments):
        place.client.tool(tool, **arguments).raise_for_status()

    def in_terminal(tool, **arguments):
        place.server.terminal("tool", tool, json.dumps(arguments))

    yield "Page: attach and import", timed(attach)
    yield "Page: open the shelf", timed(open_shelf)
    yield "Page: search the shelf", typical(lambda: in_page("show_shelf", search="kara"))
    yield "Page: export the shelf", typical(in_page, "export_books")
    yield "Page: add a book", typical(lambda: in_page("add_book", title=name(), author=name()))
    yield "API: a turn", typical(place.ask_api)
    yield "Terminal: import again", timed(lambda: in_terminal("import_books", file=str(path)))
    yield "Terminal: list", typical(in_terminal, "list_books")


def visitors(place, size):
    place.model.hurry.clear()
    for way, ask in [
        ("Page", lambda visitor: visitor.through_page(QUESTION)),
        ("API", lambda visitor: visitor.through_api(QUESTION)),
    ]:
        p95, failed = rush(place.server.url, size, ask)
        assert not failed, f"{failed} of {size} visitors had no whole answer"
        yield f"{way}: p95 first token", p95


def _streaming(tab, server):
    devtools = tab.page.context.new_cdp_session(tab.page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy():
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    before = busy()
    yield "Page: server CPU while streaming", cpu_of(server, tab.ask, QUESTION)
    yield "Page: browser CPU while streaming", busy() - before


FEATURES = {
    "conversations": (conversations, 100, "conversations"),
    "messages": (messages, 100, "messages"),
    "answer": (answer, 250, "tokens in an answer"),
    "pdf": (pdf, 50, "PDF pages"),
    "books": (books, 2_000, "books"),
    "visitors": (visitors, 10, "visitors at once"),
}


def measure(browser, feature, size):
    with ExitStack() as stack:
        if feature is visitors:
            return dict(feature(Place(stack, browser, "--public", **RAISED_CAPS), size))
        return dict(feature(Place(stack, browser), size))


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.wide", description=__doc__)
    parser.add_argument("--only", action="append", choices=FEATURES, help="print, write nothing")
    parser.add_argument("--quick", action="store_true", help="a tenth the size; writes nothing")
    options = parser.parse_args()
    machine, rows = report.machine(), []
    with chromium() as browser:
        for name in options.only or FEATURES:
            print(f"Measuring {name}", file=sys.stderr)
            feature, size, noun = FEATURES[name]
            size //= 10 if options.quick else 1
            usual, large = measure(browser, feature, size), measure(browser, feature, 10 * size)
            label = f"{size:,} and {10 * size:,} {noun}"
            for what, seconds in usual.items():
                both = (report.amount(n, "s") for n in (seconds, large[what]))
                rows.append([label, what, *both, f"{large[what] / seconds:.1f}×"])
                label = ""
    print(text := f"{report.table(HEADER, rows)}\n\nOn {machine}.")
    if not (options.only or options.quick):
        report.publish("wide", text)


if __name__ == "__main__":
    main()
