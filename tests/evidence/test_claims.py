import pytest

from agent.evidence.citations import check
from agent.evidence.sources import Source

LEAFLET = "The usual dose is 200 mg. Store the tablets below 25°C. Take the tablets after food."
SHOP = "A pack costs $12. Delivery is free on Mondays."
SOURCES = {
    n: Source(n=n, url="", title="", status="read", text=text)
    for n, text in enumerate((LEAFLET, SHOP), 1)
}


def verdicts(answer):
    return [citation.found for citation in check(answer, SOURCES)]


@pytest.mark.parametrize(
    "answer",
    [
        "The usual dose is {} mg. Store the tablets below 25°C.\n\nSource: [1]",
        "The usual dose is {} mg. Store the tablets below 25°C. (Source: [1])",
        "The usual dose is {} mg.\n\nStore the tablets below 25°C.\n\n[1]",
        "The usual dose is {} mg. Store the tablets below 25°C.\n\n**Sources:**\n- [1]",
        "Sure! Here are 2 facts:\n\n## Use\n- Dose: {} mg\n- Take after food\n\n"
        "Let me know if you need more.\n\n*Source: [1]*",
        "| Fact | Value |\n|-|-|\n| Dose | {} mg |\n| Store | below 25°C |\n\nSource: [1]",
        "Take them after food [1]. The usual dose is {} mg. Ask a nurse.\n\nSource: [1]",
        "A pack costs $12.\nSource: [2]\n\nThe dose is {} mg. Take it after food.\nSource: [1]",
    ],
)
def test_a_source_line_answers_for_the_uncited_text_above(answer):
    assert set(verdicts(answer.format(200))) == {True}
    wrong = check(answer.format(900), SOURCES)[-1]
    assert (wrong.found, wrong.reason) == (False, "the source does not have 900 mg")
    assert "900 mg" in wrong.claim
    assert answer.format(900)[wrong.start : wrong.end] == "[1]"


@pytest.mark.parametrize("line", ["Sources: [1], [2]", "Sources:\n- [1]\n- [2]"])
@pytest.mark.parametrize(
    ("dose", "price", "expected"),
    [(200, 12, [True, True]), (900, 12, [False, True]), (200, 15, [True, False])],
)
def test_the_sources_of_a_line_share_its_sentences(line, dose, price, expected):
    assert verdicts(f"The usual dose is {dose} mg. A pack costs ${price}.\n\n{line}") == expected


@pytest.mark.parametrize(
    "answer",
    [
        "**Step 2:** The usual dose is {} mg [1].",
        "- Tip #3 – The usual dose is {} mg [1].",
        "**2.** The usual dose is {} mg [1].",
        "(2) The usual dose is {} mg [1].",
        "### Step 2 [1]\nThe usual dose is {} mg.",
        "Step 2. The usual dose is {} mg.\n\nSource: [1]",
        "| # | Advice |\n|-|-|\n| 2 | The usual dose is {} mg [1] |",
        "| No. | Fact | Value [1] |\n|-|-|-|\n| 2 | Dose | {} mg |",
        "| Rank | Advice |\n|-|-|\n| 1 | Rest |\n| **2** | The usual dose is {} mg [1] |",
    ],
)
def test_an_answers_own_numbering_is_not_looked_for(answer):
    assert verdicts(answer.format(200)) == [True]
    assert verdicts(answer.format(900)) == [False]


@pytest.mark.parametrize(
    "answer",
    [
        "| Tablets | When |\n|-|-|\n| 2 | Take after food [1] |",
        "Take 2: the tablets go after food [1].",
    ],
)
def test_a_leading_figure_is_still_checked(answer):
    assert verdicts(answer) == [False]
