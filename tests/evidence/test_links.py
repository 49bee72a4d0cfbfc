import shutil

import pytest

from agent.evidence.citations import check
from agent.evidence.sources import Source
from tests.fakes.http import Response, Server

HTML = """<!doctype html><meta charset="utf-8"><h1>Aero</h1>
<h2 id="heading">Fans &amp; cooling</h2>
<p id="long">The <b>well-known</b> battery, tested at 50% brightness, lasts<sup>[4]</sup>
   10 hours with <a href="/x">Wi-Fi</a> on, says <i>R&amp;D</i>.</p>
<ul><li id="item">Run <code>make_all</code> to build.</li></ul>
<table><tr><td>Model<td>Price<tr id="row"><td>Aero<td>$899</table>
<p id="note">The hinge,<sup><a href="#n">[4]</a></sup> made of steel, opens flat.</p>
<p id="area">It covers 600 cm<sup>2</sup> of a desk when shut.</p>
<p id="code">Drivers call <code>__init__</code> with <code>**options</code> before all else.</p>
<p id="break">Shop hours<br>monday to friday, all day.</p>
<p id="chinese">它很轻。键盘有背光，非常好用。</p>
"""
TEXT = """# Aero

## Fans & cooling

The **well-known** battery, tested at 50% brightness, lasts 10 hours
with [Wi-Fi](/x) on, says *R&D*.

- Run `make_all` to build.

| Model | Price |
| --- | --- |
| Aero | $899 |

The hinge, made of steel, opens flat.

It covers 600 cm^2 of a desk when shut.

Drivers call __init__ with **options before all else.

Shop hours
monday to friday, all day.

它很轻。键盘有背光，非常好用。
"""
CLAIMS = {
    "heading": "It has cooling fans",
    "long": "The battery lasts 10 hours",
    "item": "Build it with make_all",
    "row": "The Aero costs $899",
    "note": "The hinge is steel",
    "area": "It covers a desk",
    "code": "Drivers call it with options",
    "break": "The shop hours are monday to friday",
    "chinese": "键盘有背光",
}


def link(claim, url):
    source = Source(n=1, url=url, title="", status="read", text=TEXT)
    return check(f"{claim} [1]", {1: source})[0].link


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("", ""),
        ("javascript:alert(1)", ""),
        ("https://example.org/#/a", "https://example.org/#/a:~:text=Aero,-%24899"),
        ("https://example.org/#:~:text=old", "https://example.org/#:~:text=Aero,-%24899"),
    ],
)
def test_the_link_keeps_a_web_address_and_no_other(url, expected):
    assert link(CLAIMS["row"], url) == expected


@pytest.mark.browser
def test_chromium_opens_the_page_at_the_passage():
    from playwright.sync_api import sync_playwright

    with (
        Server(lambda request: Response(HTML, headers={"Content-Type": "text/html"})) as server,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page = browser.new_page()
        for element, claim in CLAIMS.items():
            page.goto(link(claim, f"{server.url}/{element}"))
            page.wait_for_selector(f"#{element}:target, #{element} :target", timeout=10_000)
