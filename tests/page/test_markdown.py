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


@pytest.mark.parametrize(
    "rows",
    [
        *(
            rf"\begin{{{name}}} x &= 1 \\ y &= 22 \end{{{name}}}"
            for name in ("aligned", "align*", "eqnarray", "dcases")
        ),
        r"\begin{alignat}{2} x &= 1 \\ y &= 22 \end{alignat}",
        r"\left\{ \begin{aligned} x &= 1 \\ y &= 22 \end{aligned} \right.",
        r"\begin{gathered} x = 1 \\ y = 22 \end{gathered}",
        r"x &= 1 \\ y &= 22",
    ],
)
def test_rows_of_maths_stay_rows(rows):
    html = to_html("\\[\n" + rows.replace(r"\\ ", "\\\\\n") + "\n\\]")
    assert html.count("<mtr>") == 2 and "&amp;" not in html


@pytest.mark.parametrize(
    "text",
    [
        "$$\na\n+ b\n- 5\n$$",
        "So:\n\\[ a\n> b\n- 5 \\]",
        "So $$\na\n\t+ b\n- 5\n$$ holds.",
        "$$\na\n\n- 5\n$$",
        "1. So:\n   $$\n   a\n   - 5\n   $$",
        "> $$\n> a\n> - 5\n> $$",
        "Write `$$`:\n\n$$\na\n- 5\n$$",
    ],
)
def test_a_formulas_lines_are_not_markdown(text):
    html = to_html(text)
    assert "<mn>5</mn>" in html and "<ul>" not in html and html.count("<math") == 1
    assert ("&gt;" in html) == ("> b" in text)


@pytest.mark.parametrize(
    "text",
    [
        "- Cafe $$\n- Bistro $$",
        "```sh\necho $$\n```\n\n```\n$$\n- 5\n$$\n```",
        "| Cafe | Bistro |\n|---|---|\n| $$ | $$ |",
        "| Price ($) | n=3 | Tax ($) |\n|---|---|---|\n| $5 | 1 | $6 |",
    ],
)
def test_dollars_in_separate_blocks_are_not_maths(text):
    html = to_html(text)
    assert "<math" not in html and html.count("$") == text.count("$")


@pytest.mark.parametrize("cell", ["$P(A|B) = 0.3$", "$P(A | B)$", r"\(|x|\)", r"$P(A\|B) = 1$"])
def test_a_bar_in_a_formula_does_not_end_its_cell(cell):
    html = to_html(f"| {cell} | b |\n|---|---|\n| {cell} | kept |")
    assert html.count("<math") == 2 and "<td>kept</td>" in html


def test_only_supplied_links_can_be_clicked():
    supplied = ["https://a.example/é"]
    assert "href" not in to_html("[a](https://a.example/é)")
    assert 'href="https://a.example/%C3%A9"' in to_html("[a](https://a.example/é#x)", {}, supplied)
    for address in ("https://a.example/?s=1", "https&#58;//b.example", r"https\://b.example"):
        assert "href" not in to_html(f"[a]({address})", {}, supplied)
