"""A model's Markdown as HTML that can neither load anything nor run script."""

import html
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

from agent import addresses
from ui.web import maths

# Private-use characters around a number hold a place for HTML of our own.
_SLOT = re.compile("\ue000(\\d+)\ue001")


def to_html(
    text: str,
    inserts: Mapping[tuple[int, int], str] | None = None,
    links: Collection[str] | None = None,
) -> Markup:
    """`inserts` replace spans of the text. Only `links` can be clicked; None means unfinished."""
    text = text.replace("\ue000", "\ufffd")
    spans = sorted(inserts or {})
    for index, (start, end) in reversed(list(enumerate(spans))):
        text = f"{text[:start]}\ue000{index}\ue001{text[end:]}"
    env = {
        "slots": [(inserts or {})[span] for span in spans],
        "links": None if links is None else set(map(addresses.plain, links)),
        "closers": [],
    }
    return Markup(_SLOT.sub("", maths.unshield(_parser().render(maths.shield(text), env))))


def code_html(code: str, language: str) -> Markup:
    from pygments import formatters, highlight, lexers, util

    try:
        lexer = lexers.get_lexer_by_name(language) if len(code) < 20_000 else lexers.TextLexer()
    except util.ClassNotFound:
        return escape(code)
    return Markup(highlight(code, lexer, formatters.HtmlFormatter(nowrap=True)))


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("gfm-like", {"html": False, "breaks": True})
    # A reference definition would hide "[1]: …" lines, and turn citations into links.
    parser.disable(["reference", "lheading"])
    # This pass is slow, and takes "app.py" for an address. The inline rule still finds "https://".
    parser.core.ruler.disable("linkify")
    parser.inline.ruler.before("escape", "maths", _read_maths)
    for rule in (_text, _maths, _image, _link_open, _link_close, _fence, _table_open, _table_close):
        parser.add_render_rule(rule.__name__.removeprefix("_"), rule)
    return parser


def _read_maths(state: StateInline, silent: bool) -> bool:
    found = maths.FORMULA.match(state.src, state.pos, state.posMax)
    if not found or not found.lastgroup:
        return False
    if not silent:
        token = state.push("maths", "", 0)
        token.content, token.markup = maths.unshield(found[found.lastgroup]), found[0]
        token.info = "block" if found.lastgroup in ("block", "bracketed") else "inline"
    state.pos = found.end()
    return True


# Render rules, each named after the kind of token that it draws.
Env = dict[str, Any]


def _text(_: RendererHTML, tokens: Sequence[Token], at: int, options: object, env: Env) -> str:
    return _SLOT.sub(lambda slot: _slot(env, int(slot[1])), html.escape(tokens[at].content))


def _slot(env: Env, index: int) -> str:
    return "".join(env["slots"][index : index + 1])  # an entity can spell a slot that is not there


def _maths(_: RendererHTML, tokens: Sequence[Token], at: int, options: object, env: Env) -> str:
    token = tokens[at]
    return maths.to_mathml(token.content, token.info) or html.escape(token.markup)


def _image(_: RendererHTML, tokens: Sequence[Token], at: int, options: object, env: Env) -> str:
    return f'<span class="muted">[picture not loaded: {html.escape(tokens[at].content)}]</span>'


def _link_open(_: RendererHTML, tokens: Sequence[Token], at: int, options: object, env: Env) -> str:
    address = str(tokens[at].attrs["href"])
    shown = html.escape(address)
    if env["links"] is None or not address.lower().startswith(("http://", "https://")):
        env["closers"].append("")
        return ""
    if addresses.plain(address) not in env["links"]:
        spelt_out = "" if tokens[at].info == "auto" else f" ({shown})"
        env["closers"].append(f'{spelt_out} <span class="flag">link from no source</span>')
        return ""
    env["closers"].append("</a>")
    # The page could read a fragment, so the model's is dropped.
    href = html.escape(address.partition("#")[0])
    return f'<a href="{href}" target="_blank" rel="noopener noreferrer">'


def _link_close(
    _: RendererHTML, tokens: Sequence[Token], at: int, options: object, env: Env
) -> str:
    return str(env["closers"].pop())


def _fence(_: RendererHTML, tokens: Sequence[Token], at: int, options: object, env: Env) -> str:
    code, language = _SLOT.sub("", tokens[at].content), tokens[at].info.strip().partition(" ")[0]
    # Colouring is slow, so it waits for the answer's end.
    shown = code_html(code, language) if env["links"] is not None else escape(code)
    return (
        f'<div class="code"><div class="code-head"><span>{html.escape(language)}</span>'
        '<button type="button" data-action="copyCode">Copy code</button></div>'
        f'<pre tabindex="0"><code>{shown}</code></pre></div>'
    )


def _table_open(*_: object) -> str:
    return '<div class="table" tabindex="0"><table>'


def _table_close(*_: object) -> str:
    return "</table></div>"
