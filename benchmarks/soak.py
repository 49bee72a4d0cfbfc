"""A crowd races for a daily cap, then the server is killed mid-turn again and again.

It fails if anything is crossed, overshot or lost.
"""

import argparse
import json
import random
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice

import requests

from benchmarks.rig import report
from benchmarks.rig.model import PacedModel, prose, text_of
from benchmarks.rig.processes import Dogeared
from tests.fakes.model import Say, ScriptedModel, call
from tests.fakes.web import Web
from tests.served import Client, until

# A turn's three steps, with about how long each lasts. A kill falls within one.
STEPS = {"a shelf change": 0.06, "a tool": 0.3, "the stream": 0.4}
CONVERSATIONS = 3
AUTHOR = "Anonymous"


def race(count, cap):
    """Rows of (check, how many were checked, how many failed)."""
    secrets = [f"secret-{n:04}" for n in range(count)]
    together = threading.Barrier(count)

    def echo(body):
        return Say(f"{' '.join(map(text_of, body['messages'][1:]))} {prose(80)}")

    def visit(client, secret):
        together.wait()
        return client.post("send", json={"text": secret})

    with PacedModel() as model, Dogeared(model, "--public", DOGEARED_TURNS_PER_DAY=cap) as server:
        model.reply = echo
        clients = [Client(server.url) for _ in secrets]
        with ThreadPoolExecutor(count) as threads:
            replies = list(threads.map(visit, clients, secrets))
        ends = [json.loads(r.text.rpartition("\ndata: ")[2]) if r.ok else None for r in replies]
        crossed = unanswered = opened = 0
        for n, (client, secret, end) in enumerate(zip(clients, secrets, ends, strict=True)):
            seen = replies[n].text + client.get("start").text
            if end:
                [turn] = client.turns(end["conversation"])
                seen += json.dumps(turn)
                unanswered += secret not in turn["answer"] or bool(turn["error"])
                opened += clients[n - 1].get(f"conversations/{end['conversation']}").ok
            crossed += any(other in seen for other in secrets if other != secret)
        refusals = [reply.text for reply in replies if not reply.ok]
        admitted, calls = count - len(refusals), len(model.bodies)
    return [
        (f"Exactly {cap} of {count} visitors are admitted", count, abs(admitted - cap)),
        ("The model is called no more often", calls, max(0, calls - cap)),
        ("The others are told of the cap", len(refusals), sum("limit" not in r for r in refusals)),
        ("Each admitted visitor has their answer", admitted, unanswered),
        ("No visitor sees another's words", count, crossed),
        ("No visitor opens another's conversation", admitted, opened),
    ]


@dataclass(eq=False)
class Seen:
    """What the page was told of one turn. The question is also the title of its book."""

    question: str
    shelved: bool = False
    finished: bool = False


class Talker:
    """One conversation, asking until its server dies."""

    def __init__(self, client, seed):
        self._client, self._random = client, random.Random(seed)
        self.conversation = client.ask("Hello")
        self.seen = []

    def talk(self):
        time.sleep(self._random.uniform(0, 0.5))  # out of step with the others
        with suppress(requests.RequestException):
            while True:
                question = f"Tale {self._random.getrandbits(48):012x}"
                frames = self._client.begin(question, conversation=self.conversation)
                self.seen.append(turn := Seen(question))
                for frame in frames:
                    turn.shelved |= 'class="change"' in str(frame)
                    turn.finished = frame.get("done", False)

    def losses(self):
        kept = {turn["question"]: turn for turn in self._client.turns(self.conversation)}
        for turn in self.seen:
            answer = kept.get(turn.question, {}).get("answer")
            if answer is None:
                yield "question", turn
            if turn.finished and answer != _answer(turn.question):
                yield "answer", turn
            if turn.shelved:
                listed = self._client.tool("list_books", query=turn.question)
                if AUTHOR not in listed.text:
                    yield "book", turn

    def goes_on(self):
        self._client.ask("Hello", conversation=self.conversation)
        return self._client.turns(self.conversation)[-1]["answer"] == _answer("Hello")


def kills(count, seed):
    chance, begun, lost, stuck = random.Random(seed), [], set(), 0

    def reply(body):
        roles = [message["role"] for message in body["messages"]]
        asked = len(roles) - 1 - roles[::-1].index("user")
        question = text_of(body["messages"][asked]).split("\n")[-1]
        if not question.startswith("Tale "):
            return _answer(question)
        step = roles[asked:].count("tool")
        begun.append(list(STEPS)[step])
        return [
            call("add_book", title=question, author=AUTHOR),
            call("web_search", queries=[question]),
            Say(_answer(question), gap=0.005),
        ][step]

    with (
        ScriptedModel() as model,
        Web(search_delay=0.25) as web,
        Dogeared(model, **web.settings) as server,
        ThreadPoolExecutor(CONVERSATIONS) as threads,
    ):
        model.fallback = reply
        web.page("/tales", prose(500))
        talkers = [Talker(Client(server.url), chance.random()) for _ in range(CONVERSATIONS)]
        for step in islice(cycle(STEPS), count):
            begun.clear()
            talking = [threads.submit(talker.talk) for talker in talkers]
            nth = chance.randint(2, 2 * CONVERSATIONS)
            try:
                until(lambda step=step, nth=nth: begun.count(step) >= nth)
                time.sleep(chance.uniform(0, STEPS[step]))
            finally:
                server.kill()
            for talk in talking:
                talk.result()
            server.start().wait()
            for talker in talkers:
                lost.update(talker.losses())
                stuck += not talker.goes_on()
    seen = [turn for talker in talkers for turn in talker.seen]
    kinds = [kind for kind, _ in lost]
    return [
        ("Acknowledged questions are kept", len(seen), kinds.count("question")),
        ("Finished answers are kept", sum(t.finished for t in seen), kinds.count("answer")),
        ("Shown shelf changes are kept", sum(t.shelved for t in seen), kinds.count("book")),
        (f"Conversations go on after each of {count} kills", count * CONVERSATIONS, stuck),
    ]


def _answer(question):
    return prose(60, question)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="20 visitors and 3 kills; no writing")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    machine = report.machine()
    visitors, cap, killed = (20, 12, 3) if options.quick else (100, 60, 20)
    rows = race(visitors, cap) + kills(killed, options.seed)
    table = report.table(["Check", "Checked", "Failed"], rows)
    print(text := f"{table}\n\nSeed {options.seed}, on {machine}.")
    if not options.quick:
        report.publish("soak", text)
    if any(failed or not checked for _, checked, failed in rows):
        sys.exit("A check failed, or had nothing to check.")


if __name__ == "__main__":
    main()
