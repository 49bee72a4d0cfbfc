from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ui.web.markdown import to_html

PIECES = [
    *"[]()!<>\"'`*_$\\{}|&# \n",
    *["<script>", "<img src=x>", "https://a.example", "javascript:", "data:", "```", "$$"],
    *[
        "\\(",
        "\\)",
        "\\text{",
        "\\href{",
        "\\style{",
        "onerror=",
        "&#xe000;0&#xe001;",
        "\ue0000\ue001",
    ],
]


class Tags(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "img", "style", "iframe", "video", "link", "svg", "object")
        for name, value in attributes:
            assert not name.startswith("on") and name != "src"
            assert name != "href" or (tag == "a" and value.startswith(("http://", "https://")))
            assert name != "style" or value.startswith("text-align")


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_nothing_can_load_or_run(text):
    Tags().feed(to_html(text, {}, ["https://a.example"]))


@pytest.mark.parametrize(
    "formula",
    [
        r"\text{<img src=x onerror=alert(1)>}",
        r"\href{javascript:alert(1)}{x}",
        r"\style{color:red}{x}",
    ],
)
def test_formulas_cannot_carry_markup(formula):
    html = to_html(f"$${formula}$$", {}, [])
    assert "<math" in html
    Tags().feed(html)


@pytest.mark.parametrize(
    "text", ["$499 or $799", "from $5-$10", "US$5, or 5$ a month", "$HOME/$USER"]
)
def test_money_is_not_maths(text):
    assert to_html(text) == f"<p>{text}</p>\n"


@pytest.mark.parametrize(
    "text", ["$x$", "$e = mc^2$", r"\(a_1\)", "$$\na\n=\nb\n$$", r"\[\frac12\]"]
)
def test_maths_renders(text):
    assert "<math" in to_html(text)


def test_only_supplied_links_can_be_clicked():
    supplied = ["https://a.example/é"]
    assert "href" not in to_html("[a](https://a.example/é)")
    assert 'href="https://a.example/%C3%A9"' in to_html("[a](https://a.example/é#x)", {}, supplied)
    for address in ("https://a.example/?s=1", "https&#58;//b.example", r"https\://b.example"):
        assert "href" not in to_html(f"[a]({address})", {}, supplied)
