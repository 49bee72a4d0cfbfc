"""The page's HTML comes from macros in templates/, which escape all that they are given."""

from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import jinja2
from markupsafe import Markup

from ui import labels
from ui.web import markdown

STATIC = Path(__file__).with_name("static")


def render(template: str, macro: str, **values: Any) -> Markup:
    html: Markup = getattr(_jinja().get_template(f"{template}.html").module, macro)(**values)
    return html


@cache
def _jinja() -> jinja2.Environment:
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.globals |= {"labels": labels, "mark": Markup((STATIC / "mark.svg").read_text("utf-8"))}
    jinja.filters |= {"code": markdown.code_html, "site": _site}
    jinja.tests["web_address"] = lambda url: url.lower().startswith(("http://", "https://"))
    return jinja


def _site(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""
