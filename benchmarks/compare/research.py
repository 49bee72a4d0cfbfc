"""A research turn: the wait for its first token, and its prompts' size."""

import time
from contextlib import ExitStack
from functools import partial
from statistics import median

from benchmarks.compare.rows import Row
from benchmarks.compare.scene import DELAYS, HANGING, Scenes
from benchmarks.rig.model import CHARS_PER_TOKEN, FIRST_WORD, prompt_of
from benchmarks.rig.processes import Dogeared, peer_researcher
from tests.fakes.web import Web
from tests.served import Client

PEERS = ("pydantic-ai", "smolagents")
ASSISTANTS = ("researcher", "assistant")


def measure(bench):
    model = bench.model
    with ExitStack() as stack:
        web = stack.enter_context(Web())
        scenes = Scenes(model, web, bench.articles)
        peers = {name: stack.enter_context(peer_researcher(name, model, web)) for name in PEERS}
        client = Client(stack.enter_context(Dogeared(model, **web.settings)).url)
        agents = {name: partial(_ask_dogeared, client, name) for name in ASSISTANTS}
        agents |= {name: partial(_ask_peer, process) for name, process in peers.items()}

        def trial(name, draw, delays):
            question = scenes.set(draw, delays)
            started, firsts = time.perf_counter(), []

            def on_first():
                firsts.append(time.perf_counter() - started)
                model.hurry.set()  # the rest of the answer is not timed

            agents[name](question, on_first)
            model.hurry.clear()
            if delays and name in ASSISTANTS and (lost := scenes.facts_lost()):
                raise SystemExit(f"With {name} and draw {draw}, the model never read: {lost}")
            sizes = [(b, len(prompt_of(b)) / CHARS_PER_TOKEN) for b in model.bodies]
            turn = sum(size for body, size in sizes if body.get("tools"))
            return {"first": firsts[0], "tokens": turn, "all": sum(size for _, size in sizes)}

        def rounds(delays):
            return [{n: trial(n, draw, delays) for n in agents} for draw in range(bench.runs)]

        for name in agents:
            with model.hurried():
                trial(name, "warm-up", None)
        usual, hanging = rounds(DELAYS), rounds(HANGING)

    def row(measure, results, assistant, figure, target=None):
        medians = {name: median(each[name][figure] for each in results) for name in agents}
        unit = "s" if figure == "first" else ""
        return Row(measure, unit, medians[assistant], {n: medians[n] for n in PEERS}, target)

    return [
        row("First answer token, `researcher`", usual, "researcher", "first", 2),
        row("First answer token, default assistant", usual, "assistant", "first", 1.6),
        row("One page hanging, `researcher`", hanging, "researcher", "first", 3),
        row("One page hanging, default assistant", hanging, "assistant", "first", 3),
        row("Prompt tokens, `researcher`", usual, "researcher", "tokens", 2.5),
        row("Prompt tokens, `researcher`, with suggestions", usual, "researcher", "all"),
        row("Prompt tokens, default assistant", usual, "assistant", "tokens"),
    ]


def _ask_dogeared(client, assistant, question, on_first):
    for frame in client.begin(question, assistant=assistant):
        if FIRST_WORD in str(frame):
            on_first()
    assert frame["researched"], frame
    client.post(f"conversations/{frame['conversation']}/suggestions").raise_for_status()


def _ask_peer(process, question, on_first):
    print(question, file=process.stdin)
    assert process.stdout.readline() == "first\n"
    on_first()
    assert process.stdout.readline() == "done\n"
