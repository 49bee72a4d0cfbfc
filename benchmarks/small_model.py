"""How well and how fast the embedded model works, through the whole product.

    python -m benchmarks.small_model tools [--part tuning]
    python -m benchmarks.small_model answers qa.json.gz [--part tuning] [--questions N]

DOGEARED_MODEL chooses the model. `tools` runs the requests in small_model_cases/. `answers` asks
the researcher questions from {"articles": {title: text}, "questions": [{lang, title, question,
answers}]}; each search finds the right article among three others, served on loopback.
"""

import argparse
import asyncio
import gzip
import json
import os
import random
import re
import time
from pathlib import Path
from statistics import median

import psutil

from agent import evaluation
from agent.events import Reply, TextDelta, ToolFinished, only
from agent.models import Message, Request
from agent.models.embedded import Embedded
from agent.settings import Settings
from agent.visitor import Visitor
from tests.fakes.web import Web

CASES = Path(__file__).with_name("small_model_cases")
SEED = 2027
HELD_OUT = 60
BARE_EVERY = 4  # a bare call is timed for one question in this many


class Sparing(Embedded):
    """Spares the time of writing an answer that comes after all the calls, and is not judged."""

    spared = ""  # the message that it would answer

    async def ask(self, request, listen):
        if self.spared and not request.schema and self.spared in request.messages[-1].text:
            listen(TextDelta(text="Spared."))
            return Reply()
        return await super().ask(request, listen)


class Memory:
    """The most that this process and the model's have held between them, at the ends of turns."""

    most = 0

    def note(self):
        me = psutil.Process()
        self.most = max(self.most, sum(p.memory_info().rss for p in [me, *me.children()]))


async def tools(chat, web, options, memory):
    for part in [options.part] if options.part else ["tuning", "held_out"]:
        cases = evaluation.read_cases(CASES / f"{part}.yaml")
        outcomes = []
        for case in sorted(cases, key=lambda case: case.assistant):
            evaluation.check(chat.runtime, case)
            chat.model.spared = "" if case.says else case.messages[-1]
            outcomes.append(outcome := await evaluation.run(chat, case))
            memory.note()
            if part == "tuning":  # the held-out failures are not for anyone's eyes
                print(outcome.faults or "ok", case.title)
        right = sum(not outcome.faults for outcome in outcomes)
        seconds = median(outcome.seconds for outcome in outcomes)
        print(f"{part}: {right} of {len(cases)} right; median choice {seconds:.1f} s", flush=True)


async def answers(chat, web, options, memory):
    data = json.loads(gzip.decompress(options.file.read_bytes()))
    english = [question for question in data["questions"] if question["lang"] == "en"]
    draw = random.Random(SEED)
    draw.shuffle(english)
    tuning = options.part == "tuning"
    questions = (english[HELD_OUT:] if tuning else english[:HELD_OUT])[: options.questions]
    pages = {
        title: web.page(f"/wiki/{n}", data["articles"][title], title=title.replace("_", " "))
        for n, title in enumerate(sorted({question["title"] for question in english}))
    }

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
        memory.note()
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
    for measure in (tools, answers):
        command = measures.add_parser(measure.__name__)
        command.set_defaults(measure=measure)
        command.add_argument("--part", choices=["tuning", "held_out"])
    command.add_argument("file", type=Path)
    command.add_argument("--questions", type=int, default=HELD_OUT)
    options = parser.parse_args()

    with Web() as web:
        os.environ.update(web.settings)
        for service in ("DOG_API", "OPEN_LIBRARY", "COVERS"):
            os.environ[f"DOGEARED_{service}_URL"] = web.url
        settings, memory = Settings(), Memory()
        async with evaluation.scratch_chat(settings, Sparing(settings)) as chat:
            await options.measure(chat, web, options, memory)
            print(f"{chat.model.label}; most memory {memory.most / 1e9:.2f} GB")


if __name__ == "__main__":
    asyncio.run(main())
