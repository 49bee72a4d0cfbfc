"""How long whole processes take to start."""

import sys
from functools import partial

from benchmarks.compare.rows import Row, interleaved
from benchmarks.rig.browser import Tab
from benchmarks.rig.processes import ChatInterface, Dogeared, timed
from tests.served import until


def tool(bench):
    place = Dogeared(bench.model)
    call = ("tool", "get_current_time_in_timezone", '{"timezone": "Asia/Kolkata"}')
    trials = {
        "ours": partial(timed, place.terminal, *call),
        "`import gradio`": partial(timed, place.run, sys.executable, "-c", "import gradio"),
    }
    trials["ours"]()  # the first use makes the database
    seconds = interleaved(bench.runs, trials)
    return [Row("`tool get_current_time_in_timezone`", "s", seconds.pop("ours"), seconds, 4)]


def launch(bench):
    def to_usable_page(server, tab):
        until(server.start().listening, 100)
        tab.open()

    def trial(server):
        with Tab(bench.browser, server) as tab:
            try:
                return timed(to_usable_page, server, tab)
            finally:
                server.kill()

    trials = {
        "ours": partial(trial, Dogeared(bench.model)),
        "bare ChatInterface": partial(trial, ChatInterface(bench.model, "--bare")),
    }
    seconds = interleaved(bench.runs, trials)
    return [Row("Launch to a usable page", "s", seconds.pop("ours"), seconds, 1 / 1.25)]
