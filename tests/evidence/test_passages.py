import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.evidence.passages import best_passages
from agent.evidence.words import estimate_tokens

NOUNS = "river stone cloud meadow lantern harbour violin pepper window garden copper sparrow"
WORDS = NOUNS.split()


def filler(sentences, seed=0):
    rng = random.Random(seed)
    return " ".join(" ".join(rng.choices(WORDS, k=10)).capitalize() + "." for _ in range(sentences))


def buried(sentence, seed=0):
    return f"{filler(60, seed)} {sentence} {filler(60, seed + 100)}"


def paged(pages):
    return "".join(f"\f[Page {n}]\n{page}" for n, page in enumerate(pages, 1))


def chosen(texts, queries, tokens=350):
    return "\n".join(passage.text for passage in best_passages(texts, queries, tokens).passages)


@pytest.mark.parametrize(
    ("sentence", "query"),
    [
        ("The batteries lasted 10 hours.", "How long does the battery last?"),
        ("Das Café öffnet im Frühling.", "Wann offnet das cafe?"),
        ("长城全长两万多公里。", "长城有多长？"),
        ("แม่น้ำเจ้าพระยายาว 372 กิโลเมตร", "แม่น้ำเจ้าพระยายาวเท่าไร"),
        ("भारत की राजधानी नई दिल्ली है।", "भारत की राजधानी क्या है?"),
        ("Столицей Франции является Париж.", "столица Франция"),
        ("서울은 한국의 수도입니다.", "한국 수도"),
        ("The fine was 1,200 crowns.", 'fine "1200" AND (crowns*'),
    ],
)
def test_the_answer_is_found_deep_in_one_document(sentence, query):
    selection = best_passages([filler(100, 1), buried(sentence)], [query], 350)
    assert sentence in selection.passages[0].text
    assert selection.passages[0].document == 1
    assert not selection.weak


def test_each_query_gets_its_share():
    texts = [
        f"# {name} review\n\n{buried(f'The battery lasts {hours} hours.', hours)}"
        for name, hours in [("Aero", 10), ("Zeta", 17), ("Nova", 6)]
    ]
    text = chosen(texts, ["Aero battery hours", "Zeta battery hours", "Nova battery hours"])
    assert all(f"lasts {hours} hours" in text for hours in (10, 17, 6))


def test_a_good_document_comes_before_a_third_passage_of_another():
    loud = " ".join(buried("Otters eat fresh urchins daily.", seed) for seed in range(6))
    texts = [loud, buried("Otters eat urchins.", 9), filler(50, 20)]
    passages = best_passages(texts, ["otters eat fresh urchins"], 1200).passages
    assert [passage.document for passage in passages[:3]] == [0, 0, 1]


def test_a_copy_is_dropped_but_another_figure_is_not():
    page = buried("The battery lasts 10 hours.")
    text = chosen([page, page, page.replace("10", "17")], ["battery"], 1200)
    assert (text.count("10 hours"), text.count("17 hours")) == (1, 1)


def test_rows_come_whole_and_with_their_header():
    rows = [f"| Model {n} | Made by Co. Number {n} | {n * 7} |" for n in range(200)]
    table = "\n".join(["| Name | Maker | Watts |", "| --- | --- | --- |", *rows])
    lines = chosen([table], ["151"]).splitlines()
    assert {"| Name | Maker | Watts |", rows[151]} <= set(lines)


@pytest.mark.parametrize("queries", [["quantum chromodynamics"], [""], ["what is it?"], []])
def test_without_a_match_the_heads_are_given_as_weak(queries):
    selection = best_passages([filler(100, 1), "", filler(100, 2)], queries, 350)
    assert selection.weak
    assert [(p.document, p.start) for p in selection.passages] == [(0, 0), (2, 0)]


def test_a_match_on_one_word_of_many_is_weak():
    assert best_passages([filler(100)], ["violin concerto composer premiere date"], 350).weak


@pytest.mark.parametrize(
    ("query", "pages"),
    [
        ("What is on page 40?", {40}),
        ("summarise p. 40", {40}),
        ("pages 3-5", {3, 4, 5}),
        ("Compare pp. 3 and 50", {3, 50}),
    ],
)
def test_a_page_asked_for_by_number(query, pages):
    selection = best_passages([paged(filler(5, n) for n in range(60))], [query], 1200)
    assert {passage.page for passage in selection.passages} == pages
    assert not selection.weak


def test_a_page_that_does_not_exist_is_weak():
    assert best_passages([paged([filler(5)])], ["page 40"], 350).weak


def test_a_long_page_gives_its_best_part():
    text = paged([filler(5), buried("The valve is brass.")])
    assert "valve is brass" in chosen([text], ["the valve on page 2"])


@pytest.mark.parametrize(
    ("text", "least", "most"), [("word " * 100, 100, 130), ("长城很长" * 25, 60, 110), ("", 0, 0)]
)
def test_tokens_follow_the_script(text, least, most):
    assert least <= estimate_tokens(text) <= most


PIECES = st.sampled_from(
    [*WORDS[:3], " ", ". ", "\n", "\n| a |", "长城。", "ß", "page 2", "x" * 500]
)
TEXT = st.lists(PIECES | st.text(max_size=4), max_size=25).map(
    lambda p: "".join(p).replace("\f", "")
)


@settings(max_examples=200, deadline=None)
@given(
    st.lists(TEXT | st.lists(TEXT, max_size=3).map(paged), max_size=3),
    st.lists(TEXT, max_size=3),
    st.integers(0, 400),
)
def test_passages_are_exact_apart_on_one_page_and_within_budget(texts, queries, tokens):
    passages = best_passages(texts, queries, tokens).passages
    assert sum(estimate_tokens(passage.text) for passage in passages) <= tokens
    places = [(p.document, p.start + i) for p in passages for i in range(len(p.text))]
    assert len(places) == len(set(places))
    for passage in passages:
        text = texts[passage.document]
        assert passage.text.strip()
        assert text.startswith(passage.text, passage.start)
        assert passage.page == (text.count("\f", 0, passage.start) or None)
        assert "\f" not in passage.text
        assert "[Page" not in passage.text


def test_a_passage_brings_its_own_headings():
    changes = "\n".join(f"- {filler(1, n)}" for n in range(30))
    log = "".join(
        f"## {n}. Release\n\n### Changed\n\n```\n# a comment\n```\n\n{changes}\n- {last}\n\n"
        for n, last in enumerate(["Added sound.", "Dropped fax.", "Added colour."], 1)
    )
    passages = best_passages([f"# Changelog\n\n{log}"], ["dropped fax"], 350).passages
    shown = "\n".join(p.text for p in sorted(passages, key=lambda p: p.start))
    before, _, _ = shown.partition("Dropped fax.")
    assert [line for line in before.splitlines() if "#" in line] == ["## 2. Release", "### Changed"]
