"""What a running server costs: CPU for a turn, a crowd's wait, Stop, and memory."""

import json
import tempfile
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

from benchmarks.compare.rows import Row, interleaved
from benchmarks.compare.scene import Scenes
from benchmarks.rig.browser import Tab
from benchmarks.rig.crowd import rush
from benchmarks.rig.model import FIRST_WORD, is_summary, prose
from benchmarks.rig.processes import RAISED_CAPS, ChatInterface, Dogeared, cpu_of, timed
from tests.fakes.web import Web
from tests.served import Client

QUESTION = "Tell me about the sea."
PEER = "ChatInterface"


def cpu(bench):
    model, earlier = bench.model, 20 if bench.quick else 200
    pair = [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": prose(250)}]
    with tempfile.TemporaryDirectory() as folder:
        history = Path(folder, "history.json")
        history.write_text(json.dumps(pair * (earlier // 2)))
        with (
            Dogeared(model) as ours,
            ChatInterface(model) as peer,
            ChatInterface(model, "--history", history) as long_peer,
        ):
            with model.hurried():
                client, conversation = Client(ours.url), None
                for _ in range(earlier // 2):
                    conversation = client.ask(QUESTION, conversation=conversation)
                for server in (peer, long_peer):
                    _recorded_turn(bench, server)
            assert len(model.bodies[-1]["messages"]) == earlier + 1
            before = sum(map(is_summary, model.bodies))
            model.forget()

            def turn(server, conversation=None):
                with Tab(bench.browser, server) as tab:
                    return cpu_of(server, tab.open(conversation).ask, QUESTION)

            trials = {
                "ours": partial(turn, ours),
                "peer": partial(turn, peer),
                "long": partial(turn, ours, conversation),
                "long peer": partial(turn, long_peer),
            }
            seconds = interleaved(bench.runs, trials)
    bench.notes.append(
        f"Summaries that Dogeared wrote: {before} while the {earlier} earlier messages were sent, "
        f"{sum(map(is_summary, model.bodies))} in the measured turns."
    )
    long = f"Server CPU per turn, {earlier} earlier messages"
    return [
        Row("Server CPU per turn, new chat", "s", seconds["ours"], {PEER: seconds["peer"]}, 3),
        Row(long, "s", seconds["long"], {PEER: seconds["long peer"]}, 10),
    ]


def visitors(bench):
    model, count = bench.model, 10 if bench.quick else 100
    errors, posts = [], []

    def dogeared(count):
        p95, failed = rush(ours.url, count, lambda visitor: visitor.through_page(QUESTION))
        errors.append(failed)
        return p95

    def chat_interface(*flags):
        # Its answers are slow to end, so it is left at the last first token and started anew.
        with ChatInterface(model, *flags) as peer:
            with model.hurried():
                posts[:] = posts or _recorded_turn(bench, peer)
                rush(peer.url, 1, lambda visitor: visitor.replaying(posts))
            p95, failed = rush(peer.url, count, lambda v: v.replaying(posts), finish=False)
        assert not failed, f"{failed} of the peer's visitors had no answer"
        return p95

    with Dogeared(model, "--public", **RAISED_CAPS) as ours:
        with model.hurried():
            dogeared(1)
        trials = {
            "ours": partial(dogeared, count),
            "uncapped": partial(chat_interface, "--max-threads", "200"),
        }
        waits = interleaved(bench.runs, trials)
    capped = chat_interface()  # once only, since it takes so long
    body = {"messages": [{"role": "user", "content": QUESTION}]}
    floor, _ = rush(model.url, count, lambda v: v.lines("/v1/chat/completions", body), finish=False)
    bench.notes.append(f"With no server between, the visitors' p95 at the model is {floor:.2f} s.")
    peers = {
        f"p95 first token, {count} visitors at once": capped,
        "The same, with the peer's `max_threads` raised": waits["uncapped"],
    }
    return [Row(name, "s", waits["ours"], {PEER: n}, 10, sum(errors)) for name, n in peers.items()]


def stop(bench):
    model = bench.model

    def press_stop(conversation):
        client.post(f"conversations/{conversation}/stop")
        assert model.hung_up.wait(5), "the model's stream was not closed"

    def trial():
        frames = client.begin(QUESTION)
        speaking = next(frame for frame in frames if FIRST_WORD in str(frame))
        model.hung_up.clear()
        return timed(press_stop, speaking["conversation"])

    with Dogeared(model) as server:
        client = Client(server.url)
        seconds = median(trial() for _ in range(bench.runs))
    return [Row("Stop to the model's stream closed", "s", seconds, {}, 0.1)]


def memory(bench):
    """Conversations of 20 turns. The first turn of each reads six pages at new addresses."""
    model, turns, samples = bench.model, 160 if bench.quick else 2_000, []
    with Web() as web, Dogeared(model, **web.settings) as server, model.hurried():
        client, scenes = Client(server.url), Scenes(model, web, bench.articles)
        for draw in range(turns // 20):
            conversation = client.ask(scenes.set(draw))
            assert '"read"' in json.dumps(client.turns(conversation)), "no page was read"
            model.will_answer(20)
            for _ in range(19):
                client.ask(QUESTION, conversation=conversation)
            samples.append(server.megabytes())
    quarter = len(samples) // 4
    early, late = median(samples[quarter : 2 * quarter]), median(samples[-quarter:])
    return [
        Row(f"Most memory in {turns:,} turns, with workers", "MB", max(samples), {}, 450),
        Row("Its growth, second quarter to last", "MB", late - early, {}, 0.05 * early),
    ]


def _recorded_turn(bench, server):
    """Ask in Chromium, and return what the page posted."""
    with Tab(bench.browser, server) as tab:
        sent = []
        tab.open().page.on("request", lambda request: sent.append(request))
        tab.ask(QUESTION)
        tab.page.wait_for_timeout(500)
        return [(urlsplit(r.url).path, r.post_data_json) for r in sent if r.method == "POST"]
