"""Recognises pages that answer 200 but hold a notice where the content should be.

A notice alone proves nothing, since real pages carry them too. A page is refused only when it
has little else to say.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import urldefrag, urljoin

from .document import Redirect, Unreadable
from .layout import Block, Box, Layout
from .looks import is_hidden
from .metadata import Metadata

_BOT_CHECK = re.compile(
    r"(verif(y|ying)|confirm|prove|make sure|checking) (that |if )?you(.re| are) (not )?"
    r"(a )?(human|robot|bot)\b|are you a (human|robot)\?"
    r"|checking (your browser|if the site connection)"
    r"|complete the (security check|captcha)|unusual (traffic|activity) from your"
    r"|you have been blocked|enable javascript and cookies to continue|request unsuccessful"
    r"|you don.t have permission to access|enter the characters you see"
    r"|review the security of your connection",
    re.I,
)
_BOT_TITLE = re.compile(
    r"(just a moment|attention required|access denied|robot check|pardon our interruption"
    r"|(human|security) verification|access to this page has been denied)\W*(\|.*)?",
    re.I,
)
_PAYWALL = re.compile(
    r"\b(subscribe|(sign|log) ?(in|up)|register|account|subscription|become a \w+)\b[^.!?]{0,40}"
    r"\bto (continue reading|keep reading|continue\W*$|unlock th"
    r"|(read|view|access) (the (full|rest)|this))"
    r"|\bto (continue|keep) reading\b[^.!?]{0,40}\b(subscribe|(sign|log) ?(in|up)|register)"
    r"|\b(article|story|content|post) is (only |exclusively )?(available |reserved |exclusive )?"
    r"(only )?(for|to) (our )?(paid |paying |premium )?(subscribers|members)"
    r"|reached your [\w ]{0,30}(article limit|free (articles|stories))",
    re.I,
)
_NEEDS_SCRIPT = re.compile(
    r"\b(enable|turn on|activate|requires?|needs?|without) (javascript|js)\b"
    r"|javascript (is|must be) (required|disabled|enabled|not available|turned off)"
    r"|^\W*(loading|please wait|redirecting)( \w+)?\W*$",
    re.I,
)
# Markup gives the same three away in any language.
_CHALLENGE = "//*[@id='challenge-form' or @data-sitekey or contains(@src, 'captcha')]"
_WALL = "//body//*[starts-with(@id, 'paywall') or contains(concat(' ', @class), ' paywall')]"
_EMPTY_MOUNT = (
    "//*[@id='root' or @id='app' or @id='__next' or @id='__nuxt' or self::app-root]"
    "[not(normalize-space())]"
)

# With a wait of over ten seconds, the page was meant to be read first.
_REFRESH = re.compile(r"""\s*(?:\d|10)(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)""", re.I)

# Sizes in bytes.
_TEASER = 1000
_NOTICE = 300
_SCRAP = 120


def check_for_barrier(layout: Layout, content: list[Block], metadata: Metadata, url: str) -> None:
    """Raise Unreadable if `content` is not what a visitor came for."""
    if sum(block.size for block in content) > 2 * _TEASER:
        return
    has = layout.root.element.xpath
    shown = list(_shown(layout, layout.root))

    def says(notice: re.Pattern[str]) -> bool:
        return any(_is_notice(block, notice) for block in shown)

    def besides(notice: re.Pattern[str]) -> list[Block]:
        return [b for b in content if b.linked < b.size / 2 and not _is_notice(b, notice)]

    rest = sum(block.size for block in besides(_BOT_CHECK))
    if (
        (rest < _TEASER and _BOT_TITLE.fullmatch(metadata.title))
        or (rest < _NOTICE and says(_BOT_CHECK))
        or (rest < _SCRAP and has(_CHALLENGE))
    ):
        raise Unreadable("This site showed a bot check instead of the page.")

    rest = sum(block.size for block in besides(_PAYWALL))
    # Markup is the weaker sign, as metered sites also put it on pages that they serve whole.
    if (rest < _TEASER and says(_PAYWALL)) or (
        rest < _NOTICE and (metadata.is_for_subscribers or has(_WALL))
    ):
        raise Unreadable("This page is behind a paywall or a login.")

    if onward := _refresh_target(layout, sum(block.size for block in content), url):
        raise Redirect(onward)

    others = besides(_NEEDS_SCRIPT)
    if sum(block.size for block in others) < _SCRAP and has("//script | //noscript"):
        bare = not any(block.tag == "p" for block in others)
        if not content or has(_EMPTY_MOUNT) or (bare and says(_NEEDS_SCRIPT)):
            raise Unreadable("This page needs JavaScript to show its content.")


def _refresh_target(layout: Layout, size: int, url: str) -> str | None:
    for meta in layout.root.element.iter("meta"):
        # Whole pages also offer a version of themselves to browsers without scripts.
        most = _SCRAP if meta.xpath("ancestor::noscript") else _TEASER
        refresh = meta.get("http-equiv", "").lower() == "refresh"
        if refresh and size < most and (match := _REFRESH.match(meta.get("content", ""))):
            with suppress(ValueError):  # Browsers ignore a malformed address too.
                target = urldefrag(urljoin(url, match[1].strip())).url
                return target if target != url else None
    return None


def _is_notice(block: Block, notice: re.Pattern[str]) -> bool:
    return block.size < _NOTICE and bool(notice.search(block.text))


def _shown(layout: Layout, box: Box) -> Iterator[Block]:
    """Every block where a notice would stand, including the dialogs that content leaves out."""
    start = box.start
    for child in box.children:
        yield from layout.blocks[start : child.start]
        if child.element.tag not in ("nav", "footer", "pre") and not is_hidden(child.element):
            yield from _shown(layout, child)
        start = child.end
    yield from layout.blocks[start : box.end]
