"""Dogeared's entry point: reads the command line and wires the core to an interface.

Each command imports what it needs only when it runs, since Gradio alone takes seconds to load.
"""

import gc
import sys
import zoneinfo
from argparse import Namespace

from agent import logs
from agent.errors import Problem
from agent.settings import Settings, load_settings
from ui import terminal


def main() -> None:
    gc.set_threshold(20_000)  # at the default, collections take a fifth of the time to start
    options = terminal.parse_arguments()
    zoneinfo.reset_tzpath([])  # use the pinned tzdata package: a system's own rules may be stale
    try:
        settings = load_settings()
        logs.configure(settings.log_level)
        sys.exit(terminal.run(settings, options) if options.command else serve(settings, options))
    except Problem as problem:
        sys.exit(logs.redact(str(problem)))
    except KeyboardInterrupt:
        sys.exit(130)


def serve(settings: Settings, options: Namespace) -> int:
    from ui.web.loading import load_gradio

    gc.disable()  # loading makes little garbage; the server turns collection on once it is up
    load_gradio()
    from tools._http import fetch_picture
    from ui.web import server

    server.serve(settings, options, fetch_picture)
    return 0


if __name__ == "__main__":
    main()
