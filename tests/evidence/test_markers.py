import pytest

from agent.evidence.citations import check


def cited(answer):
    return [(citation.n, citation.claim) for citation in check(answer, {})]


@pytest.mark.parametrize(
    ("marker", "numbers"),
    [
        ("[1]", [1]),
        ("[1, 2]", [1, 2]),
        ("[1,2; 5]", [1, 2, 5]),
        ("[1-3]", [1, 2, 3]),
        ("[1 and 2]", [1, 2]),
        ("【1】", [1]),
        ("【1†source】", [1]),
        ("【2†L4-L9】", [2]),
        ("[^1]", [1]),
        ("[[1]]", [1]),
        ("\\[1\\]", [1]),
        ("[Source 1]", [1]),
        ("[Sources 1, 2]", [1, 2]),
        ("(source 3)", [3]),
        ("[1, p. 40]", [1]),
        ("[1](https://example.org/a_(b))", [1]),
        ("[[1]](https://example.org)", [1]),
    ],
)
@pytest.mark.parametrize("form", ["hours {}.", "hours{}.", "hours.{}", "hours. {}"])
def test_forms_and_places_of_a_marker(marker, numbers, form):
    answer = f"It is light. It lasts 10 {form.format(marker)} It is red."
    citations = check(answer, {})
    assert [c.n for c in citations] == numbers
    assert {c.claim for c in citations} == {"It lasts 10 hours."}
    assert {answer[c.start : c.end] for c in citations} == {marker}


@pytest.mark.parametrize(
    "answer",
    [
        "Use `items[1]` or ``a`[1]``.",
        "```python\nprint(items[1])\n\nvalues = [1]\n```",
        "1. Run:\n   ~~~\n   items [1]\n   ~~~",
        "Run:\n\n    items[1]\n",
        "Unfinished:\n```\nitems[1]",
        "So $v [1] + 2$ and \\(w [2]\\) and $$\nz [3]\n$$.",
        "Then a[1] is the second and m[1][2] lies deeper.",
        "Read sys.argv[1], my_list[2], userNames[3] or line.split()[1].",
        "Set items[1] = 5, and items[0] stays.",
        "The list [1, 2, 3] lies in [0, 10] or [1-100], in [2024].",
    ],
)
def test_code_maths_and_indexing_are_left_alone(answer):
    assert cited(answer) == []


@pytest.mark.parametrize(
    "answer",
    [
        "It costs $5 [1] or $6.",
        "It has vitamin C[1].",
        "It is 5 m[1] long.",
        "Buy an iPhone[1].",
        "Call `sorted()`[1].",
        "- A list\n    - nested [1]",
        "```\ncode\n```\nThen prose [1].",
    ],
)
def test_markers_that_look_like_code(answer):
    assert [n for n, _ in cited(answer)] == [1]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("- **Red** one [1]\n- blue one [2]", [(1, "Red one"), (2, "blue one")]),
        ("1. First [1]\n2. Second [2]", [(1, "First"), (2, "Second")]),
        ("| A | B |\n|-|-|\n| Red. Big | 5 [1] |", [(1, "Red. Big | 5")]),
        (
            "Dr. Lee of the U.S. Navy won [1][2].",
            [(n, "Dr. Lee of the U.S. Navy won.") for n in (1, 2)],
        ),
        ("Use `a[1]` here [2].", [(2, "Use a[1] here.")]),
        ("It is red.\n[1] It is big.", [(1, "It is big.")]),
        ("It is red.\n\nSource: [1]", [(1, "It is red.")]),
        ("It is red ([1], [2]).", [(1, "It is red."), (2, "It is red.")]),
        ("It is red.[1] iPhones are not.[2]", [(1, "It is red."), (2, "iPhones are not.")]),
        ("It is grade A. [1] It is big. [2]", [(1, "It is grade A."), (2, "It is big.")]),
        ("它很轻。[1]它很快【2】。", [(1, "它很轻。"), (2, "它很快。")]),
        ("It is Warner Bros.' 2020 film [1].", [(1, "It is Warner Bros.' 2020 film.")]),
        ("Ask Acme Inc. It knows [1].", [(1, "It knows.")]),
        ("[1]", [(1, "")]),
    ],
)
def test_the_claim_is_the_sentence_item_or_row(answer, expected):
    assert cited(answer) == expected


@pytest.mark.parametrize(
    "references",
    [
        "[1] Acme review - https://example.org\n[2] Other - https://example.com",
        "**Sources:**\n- [1] Acme review.\n- [2] Other.",
        "## References\n\n1. Acme review [1]",
        "Sources: [1] Acme review, [2] Other",
        "Sources: [1]",
        "[^1]: Acme review, 2021.",
        "[1] Acme review",
    ],
)
def test_a_reference_list_makes_no_claims(references):
    assert cited(f"It is red [1].\n\n{references}") == [(1, "It is red.")]
