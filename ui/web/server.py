"""Starting and stopping the page's server."""

import asyncio
import gc
import logging
import os
import signal
import sys
import time
import webbrowser
from argparse import Namespace
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

import gradio as gr
from gradio import networking
from starlette.middleware import Middleware

from agent.errors import Problem
from agent.settings import Settings
from ui.web import blocks, routes
from ui.web.guard import LOOPBACK, Guard
from ui.web.site import FetchPicture, Site

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 3_600
say = partial(print, flush=True)


def serve(settings: Settings, options: Namespace, fetch_picture: FetchPicture) -> None:
    on_space = settings.space_id is not None
    host = options.host or os.environ.get("GRADIO_SERVER_NAME") or "127.0.0.1"
    if on_space and not options.host:
        host = "0.0.0.0"
    public = options.share or options.public or on_space or host.strip("[]") not in LOOPBACK
    site = Site(settings, public, fetch_picture)
    demo, loop = _launch(site, host, options.port)
    try:
        asyncio.run_coroutine_threadsafe(site.open(), loop).result()
        asyncio.run_coroutine_threadsafe(_in_background(site), loop)
        gc.freeze()  # the libraries' objects last for ever, so collections need not visit them
        gc.enable()
        _announce(site, demo, options)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            while True:
                time.sleep(3_600)
    finally:
        closing = site.chat.close() if site.ready.is_set() else site.runtime.close()
        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(closing, loop).result(timeout=10)


def _launch(site: Site, host: str, port: int | None) -> tuple[gr.Blocks, asyncio.AbstractEventLoop]:
    """Gradio runs the server in a thread. Turns run on that thread's event loop."""
    loops = []

    @asynccontextmanager
    async def lifespan(app: object) -> AsyncIterator[None]:
        loops.append(asyncio.get_running_loop())
        yield

    if os.environ.get("SPACES_ZERO_GPU"):
        import spaces

        spaces.GPU(_never_called)
    demo = blocks.build(site)
    try:
        demo.launch(
            server_name=host,
            server_port=port,
            share=False,  # with True, Gradio's page loads its scripts from an outside host
            prevent_thread_lock=True,
            quiet=True,
            ssr_mode=False,
            mcp_server=False,
            pwa=False,
            enable_monitoring=False,
            run_history=False,
            footer_links=[],
            state_session_capacity=500,  # the API keeps nothing in Gradio's sessions
            max_threads=site.settings.running_turns + 40,  # this also bounds the API's jobs
            app_kwargs={
                "lifespan": lifespan,
                "middleware": [Middleware(Guard, site)],
                "routes": routes.build(site),
            },
            **blocks.appearance(),
        )
    except OSError:
        place = f"{host}, port {port}" if port else host
        raise Problem(f"Cannot listen on {place}. Choose another with --port or --host.") from None
    return demo, loops[-1]


def _never_called() -> None:
    """ZeroGPU refuses to start a Space that has no GPU function."""


def _announce(site: Site, demo: gr.Blocks, options: Namespace) -> None:
    address = demo.local_url or ""
    for failure in site.runtime.toolbox.failures:
        print(failure, file=sys.stderr)
    say(f"Dogeared is at {address}")
    shared = _share(demo) if options.share else None
    if site.public and (site.settings.owner_secret or site.settings.space_id):
        # A log may have other readers.
        say("To enter as the owner, add #owner= and your DOGEARED_OWNER_SECRET to the address.")
    elif site.public:
        say(f"Your own way in, not to be shared: {shared or address}#owner={site.owner_token}")
        address += f"#owner={site.owner_token}"
    if not (options.no_browser or site.settings.space_id) and _has_screen():
        webbrowser.open(address)


def _share(demo: gr.Blocks) -> str | None:
    try:
        link = networking.setup_tunnel(
            demo.server_name, demo.server_port, demo.share_token, None, None
        )
    except Exception as error:
        cause = " ".join(f"{error} {error.__cause__ or ''}".split())
        print(
            f"No public link could be made, but the address above works: {cause}", file=sys.stderr
        )
        return None
    say(f"The public link, good for up to a week, is {link}")
    return f"{link}/"


def _has_screen() -> bool:
    """Without one, Python would start a text browser in this terminal."""
    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ))


async def _in_background(site: Site) -> None:
    site.chat.warm()
    while True:
        try:
            await asyncio.to_thread(site.runtime.store.visitors.sweep, site.settings.visitor_days)
        except Problem:
            logger.warning("old data could not be swept", exc_info=True)
        await asyncio.sleep(SWEEP_SECONDS)
