"""The Gradio page: its layout and its theme. static/page.js fills the parts in."""

import os
from typing import Any

import gradio as gr

from ui.web import api
from ui.web.render import STATIC, render
from ui.web.site import Site

_SCRIPTS = ["page", "server", "transcript", "composer", "ownkey", "dom"]


def build(site: Site) -> gr.Blocks:
    demo = gr.Blocks(title="Dogeared", analytics_enabled=False, fill_height=True, fill_width=True)
    with demo, gr.Row(elem_id="app"):
        _part("sidebar")
        with gr.Column(elem_id="main"):
            _part("top")
            _part("opening")
            _part("transcript")
            with gr.Column(elem_id="composer"):
                message = gr.Textbox(
                    label="Message",
                    show_label=False,
                    placeholder="Ask anything",
                    max_lines=8,
                    container=False,
                    interactive=True,
                    elem_id="message",
                )
                _part("controls")
        _part("overlays")
        if site.settings.space_id and os.environ.get("OAUTH_CLIENT_ID"):
            gr.LoginButton(visible=False)  # it adds the sign-in routes; Settings links to them

        demo.load(None, js=_call("start"))
        message.submit(None, js=_call("send"))
        api.add(demo, site)
    demo.queue(api_open=False, default_concurrency_limit=None, max_size=1_000)
    # Only the API uses Gradio's queue, which by default wakes a thousand times a second.
    demo._queue.sleep_when_free = 0.01
    demo._queue.progress_update_sleep_when_free = 1
    return demo


def appearance() -> dict[str, Any]:
    theme = gr.themes.Base(font=["system-ui"], font_mono=["ui-monospace"])
    theme.set(body_background_fill="#faf8f3", body_background_fill_dark="#1b1a18")
    styles = "".join(path.read_text("utf-8") for path in sorted(STATIC.glob("*.css")))
    scripts = "".join(f'<link rel="modulepreload" href="app/static/{s}.js">' for s in _SCRIPTS)
    return {
        "theme": theme,
        "head": f"<style>{styles}</style>{scripts}",
        "favicon_path": STATIC / "mark.svg",
    }


def _part(name: str) -> None:
    gr.HTML(render("shell", name), elem_id=name, apply_default_css=False, js_on_load=None)


def _call(function: str) -> str:
    page = "import(new URL('app/static/page.js', document.baseURI))"
    return f"() => {{ {page}.then((page) => page.{function}()); }}"
