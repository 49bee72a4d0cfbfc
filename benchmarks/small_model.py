"""How well and how fast the embedded model works, through the whole product.

    python -m benchmarks.small_model tools [--part tuning]
    python -m benchmarks.small_model answers qa.json.gz [--part tuning] [--questions N]
    python -m benchmarks.small_model memory qa.json.gz

DOGEARED_MODEL chooses the model. `tools` runs the requests in small_model_cases/. `answers` asks
the researcher questions from {"articles": {title: text}, "questions": [{lang, title, question,
answers}]}; each search finds the right article among three others, served on loopback.
`memory` asks some of them through the page's server, and adds up all its processes.
"""

import argparse
import asyncio
import gzip
import json
import os
import random
import re
import time
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median

from agent import evaluation
from agent.events import Reply, TextDelta, ToolFinished, only
from agent.models import Message, Request
from agent.models.embedded import Embedded
from agent.settings import Settings
from agent.visitor import Visitor
from benchmarks.rig.processes import Dogeared
from tests.fakes.web import Web
from tests.served import Client

CASES = Path(__file__).with_name("small_model_cases")
SEED = 2027
HELD_OUT = 60
MODEL_SETTINGS = ("DOGEARED_MODEL", "DOGEARED_CACHE_DIR", "DOGEARED_CONTEXT_TOKENS")
BARE_EVERY = 4  # a bare call is timed for one question in this many


class Sparing(Embedded):
    """Spares the time of writing an answer that comes after all the calls, and is not judged."""

    spared = ""  # the message that it would answer

    async def ask(self, request, listen):
        if self.spared and not request.schema and self.spared in request.messages[-1].text:
            listen(TextDelta(text="Spared."))
            return Reply()
        return await super().ask(request, listen)


@asynccontextmanager
async def embedded_chat(web):
    os.environ.update(web.settings)
    for service in ("DOG_API", "OPEN_LIBRARY", "COVERS"):
        os.environ[f"DOGEARED_{service}_URL"] = web.url
    settings = Settings()
    async with evaluation.scratch_chat(settings, Sparing(settings)) as chat:
        yield chat
        print(chat.model.label)


def serve_articles(web, file):
    """The English questions, and their articles' addresses by title."""
    data = json.loads(gzip.decompress(file.read_bytes()))
    english = [question for question in data["questions"] if question["lang"] == "en"]
    pages = {
        title: web.page(f"/wiki/{n}", data["articles"][title], title=title.replace("_", " "))
        for n, title in enumerate(sorted({question["title"] for question in english}))
    }
    return english, pages


def memory(web, options):
    english, pages = serve_articles(web, options.file)
    chosen = {name: os.environ[name] for name in MODEL_SETTINGS if name in os.environ}
    with Dogeared(None, **web.settings, **chosen) as server:
        client, most = Client(server.url), 0
        for question in random.Random(SEED).sample(english, 8):
            web.default = [pages[question["title"]], *list(pages.values())[:3]]
            client.ask(question["question"], assistant="researcher")
            most = max(most, server.megabytes())
    print(f"Most memory at the end of a turn: {most / 1000:.2f} GB")


async def tools(chat, web, options):
    for part in [options.part] if options.part else ["tuning", "held_out"]:
        cases = evaluation.read_cases(CASES / f"{part}.yaml")
        outcomes = []
        for case in sorted(cases, key=lambda case: case.assistant):
            evaluation.check(chat.runtime, case)
            chat.model.spared = "" if case.says else case.messages[-1]
            outcomes.append(outcome := await evaluation.run(chat, case))
            if part == "tuning":  # the held-out failures are not for anyone's eyes
                print(outcome.faults or "ok", case.title)
        right = sum(not outcome.faults for outcome in outcomes)
        seconds = median(outcome.seconds for outcome in outcomes)
        print(f"{part}: {right} of {len(cases)} right; median choice {seconds:.1f} s", flush=True)


async def answers(chat, web, options):
    english, pages = serve_articles(web, options.file)
    draw = random.Random(SEED)
    draw.shuffle(english)
    tuning = options.part == "tuning"
    questions = (english[HELD_OUT:] if tuning else english[:HELD_OUT])[: options.questions]

    async def ask(text):
        no_page = {"extract_content": "No such page."}  # any address would be a made-up one
        case = evaluation.Case(assistant="researcher", messages=[text], results=no_page)
        outcome = await evaluation.run(chat, case)
        log = chat.turns(Visitor(), outcome.done.conversation)[-1].log
        return outcome, "\n\n".join(result.text for result in only(ToolFinished, log))

    web.default = list(pages.values())[:1]
    await ask("What is this page about?")  # so that every timed question is warm
    right = searched = shown = 0
    timed = []
    for question in questions:
        others = draw.sample([title for title in pages if title != question["title"]], 3)
        web.default = [pages[title] for title in draw.sample([question["title"], *others], 4)]
        outcome, passages = await ask(question["question"])
        right += (good := holds(outcome.done.answer, question["answers"]))
        searched += bool(passages)
        shown += (seen := holds(passages, question["answers"]))
        timed.append((question, passages, outcome.seconds))
        if tuning:
            print(good, seen, question["question"], question["answers"][0], outcome.done.answer)
    print(f"Gold answer in the reply: {right} of {len(questions)}")
    print(f"Searched: {searched}; gold answer in the passages: {shown}")
    print(f"Median turn: {median(seconds for *_, seconds in timed):.1f} s", flush=True)

    sample = [entry for entry in timed if entry[1]][::BARE_EVERY]
    bare = [await bare_call(chat.model, q["question"], passages) for q, passages, _ in sample]
    ours, theirs = median(seconds for *_, seconds in sample), median(bare)
    print(f"On {len(sample)} of them: {ours:.1f} s, bare {theirs:.1f} s, {ours / theirs:.2f} times")


async def bare_call(model, question, passages):
    system = Message("system", "Answer the question from the passages, in one sentence.")
    started = time.monotonic()
    await model.ask(Request([system, Message("user", f"{passages}\n\n{question}")]), lambda _: None)
    return time.monotonic() - started


def holds(text, golds):
    """As SQuAD compares: without case, punctuation or articles."""

    def plain(some):
        words = [
            word for word in re.findall(r"\w+", some.lower()) if word not in ("a", "an", "the")
        ]
        return f" {' '.join(words)} "

    return any(plain(gold).strip() and plain(gold) in plain(text) for gold in golds)


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    measures = parser.add_subparsers(required=True)
    for measure in (tools, answers, memory):
        command = measures.add_parser(measure.__name__)
        command.set_defaults(measure=measure)
        if measure is not memory:
            command.add_argument("--part", choices=["tuning", "held_out"])
        if measure is not tools:
            command.add_argument("file", type=Path)
        if measure is answers:
            command.add_argument("--questions", type=int, default=HELD_OUT)
    options = parser.parse_args()

    with Web() as web:
        if options.measure is memory:
            memory(web, options)
        else:
            async with embedded_chat(web) as chat:
                await options.measure(chat, web, options)


if __name__ == "__main__":
    asyncio.run(main())
