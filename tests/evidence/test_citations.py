import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.evidence.citations import check
from agent.evidence.sources import Source

REVIEW = """# Acme Aero review

The Aero is a light laptop designed by Jane Okafor in Lisbon. It went on sale on 3 March 2021.

The battery lasts 10 hours in our video test. A full charge takes 90 minutes.
The case comes in 20 colours and weighs 1.2 kg. It is not waterproof.

| Model | Memory | Price |
| --- | --- | --- |
| Basic | 8 GB | $899 |
| Deluxe | 16 GB | $1,200 |

Acme has sold 2,340,000 laptops and employs twelve engineers. Its M3 chip runs at 45 °C.
Okafor called it "the quietest machine we have ever built".
Acme was founded in 1995. The firm moved to the United States in 1998.
Delivery to islands takes 20 hours. The shop opens at 3:30 pm.
"""
RIVAL = "The Zeta Book has a battery that lasts 17 hours. It costs $650 and has a bright screen."
BREAD = "Sourdough needs flour, water and salt. Leave the dough to rise overnight, then bake it."


def sources(*texts):
    return {
        n: Source(n=n, url=f"https://example.org/{n}", title="", status="read", text=text)
        for n, text in enumerate(texts, 1)
    }


def only(claim, text=REVIEW):
    (citation,) = check(f"{claim} [1]", sources(text))
    return citation


@pytest.mark.parametrize(
    "claim",
    [
        "The battery lasts 10 hours.",
        "You get ten hours of battery life.",
        "**Battery Life:** about 10 hrs of video.",
        "It has a 10-hour battery and weighs 1.2kg.",
        "The Deluxe model costs $1200.",
        "The Deluxe costs 1,200 dollars and has 16GB of memory.",
        "Acme employs 12 engineers.",
        "Acme has sold 2.34 million laptops.",
        "Acme has sold over two million laptops.",
        "Acme has sold about 2.3M laptops.",
        "The Aero went on sale on March 3, 2021.",
        "Sales began on the 3rd of March.",
        "The Aero went on sale on 2021-03-03.",
        "The Aero went on sale in March 2021.",
        "Acme was founded in the 1990s.",
        "The firm moved to the US in 1998.",
        "The shop opens at 15:30.",
        "It was designed by Dr. Okafor.",
        "Okafor said it is “the quietest machine … ever built.”",
        "The Aero is one of the light laptops.",
        "The case is not waterproof.",
        "Delivery to islands takes 20 hours.",
        "| Basic | 8 GB | $899 |",
        "According to source 1, the battery lasts 10 hours.",
    ],
)
def test_a_claim_in_the_source_is_found(claim):
    citation = only(claim)
    assert (citation.found, citation.reason) == (True, "")


@pytest.mark.parametrize(
    ("claim", "lacking"),
    [
        ("The battery lasts 20 hours.", "20 hours"),
        ("The battery runs for twenty hours.", "twenty hours"),
        ("The battery lasts about 12 hours.", "12 hours"),
        ("The battery lasts 10 days.", "10 days"),
        ("The battery lasts 90 hours.", "90 hours"),
        ("The case weighs 20 kg.", "20 kg"),
        ("The case weighs 12 kg.", "12 kg"),
        ("The Basic costs $1,200.", "$1,200"),
        ("The Basic costs €899.", "€899"),
        ("The Basic has 16 GB of memory.", "16 GB"),
        ("Acme employs two engineers.", "two"),
        ("Acme has sold 2.34 billion laptops.", "2.34 billion"),
        ("Acme was founded in 1998.", "1998"),
        ("Acme was founded in 1985.", "1985"),
        ("The Aero went on sale on March 4, 2021.", "March 4"),
        ("On 3 March 1998 the firm moved the Aero to sale.", "1998"),
        ("The Aero went on sale in May 2021.", "May"),
        ("The shop opens at 3:30 am.", "3:30 am"),
        ("Its M4 chip runs at 45 °C.", "M4"),
        ("Its chip runs at -45 °C.", "-45 °C"),
        ("The laptop was designed by Peter Lindqvist.", "Peter Lindqvist"),
        ("The laptop was designed by Mary Okafor.", "Mary Okafor"),
        ("The light laptop was designed in Madrid.", "Madrid"),
        ("Globex was founded in 1995.", "Globex"),
        ('Okafor called it "the fastest machine we have".', "“the fastest machine we have”"),
    ],
)
def test_a_detail_that_the_source_lacks_is_named(claim, lacking):
    citation = only(claim)
    assert (citation.found, citation.reason) == (False, f"the source does not have {lacking}")


@pytest.mark.parametrize(
    ("claim", "found"),
    [
        ("The Zeta Book costs under $900.", None),
        ("The Zeta Book's battery lasts more than 10 hours.", None),
        ("The Zeta Book costs under $600.", False),
        ("The Zeta Book's battery lasts more than 20 hours.", False),
        ("The Zeta Book costs nearly $900.", False),
        ("The Zeta Book costs $650, within your $900 budget.", True),
        ("The Zeta Book costs $700, within your budget of $900.", False),
        ("Your $900 Zeta Book has a bright screen.", False),
    ],
)
def test_a_limit_is_marked_only_when_the_source_breaks_it(claim, found):
    assert only(claim, RIVAL).found is found


def test_a_paraphrase_that_keeps_the_names_is_neither_found_nor_marked():
    page = REVIEW + f"{BREAD}\n" * 20
    reworded = (
        "Okafor, working from Lisbon, conceived, sketched and styled this featherweight Acme "
        "laptop."
    )
    nameless = "She, working from home, conceived, sketched and styled this featherweight laptop."
    assert only(reworded, page).found is None
    assert only(nameless, page).found is False


def test_a_wrong_figure_comes_with_the_passage_that_has_the_right_one():
    citation = only("The battery lasts 20 hours.")
    assert "lasts 10 hours" in citation.passage
    assert citation.passage in REVIEW
    assert "battery%20lasts%2010%20hours" in citation.link


@pytest.mark.parametrize("claim", ["Sourdough rises overnight.", "The Aero is recyclable."])
def test_a_source_that_does_not_say_it_is_marked(claim):
    citation = only(claim)
    assert citation.found is False
    assert citation.passage


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("Der Akku hält im Test zehn Stunden und ist schnell geladen.", "another language"),
        ("这款笔记本电脑的电池可以使用十个小时。", "another language"),
        ("The case weighs 2.6 pounds.", "another unit"),
        ("A full charge takes 1.5 hours.", "another unit"),
        ("The chip runs at 113°F.", "another unit"),
        ("The Basic costs about €830.", "another unit"),
        ("The case is waterproof.", "opposite"),
        ("It is.", "nothing to look for"),
    ],
)
def test_what_cannot_be_judged_is_not_checked(claim, reason):
    citation = only(claim)
    assert citation.found is None
    assert reason in citation.reason


@pytest.mark.parametrize(
    ("text", "claim", "right", "wrong"),
    [
        ("这款电脑的电池续航为10小时。送货需要20小时。", "电池续航为{}小时。", "10", "20"),
        (
            "Der Akku hält 10,5 Stunden. Die Lieferung ist frei.",
            "Der Akku hält {} Stunden.",
            "10.5",
            "12",
        ),
        ("इस लैपटॉप की बैटरी १० घंटे चलती है।", "बैटरी {} घंटे चलती है।", "10", "20"),
        (
            "Батарея работает 10 часов. Доставка идёт 20 часов.",
            "Батарея работает {} часов.",
            "10",
            "20",
        ),
        ("The tool needs Python 3.11.7 or newer.", "It needs Python {}.", "3.11.7", "3.12.7"),
        ("The war lasted from 1914 to 1918.", "The war lasted {}.", "1914–18", "1914–19"),
        ("Adults need 7 to 9 hours of sleep.", "Adults need {} hours of sleep.", "7-9", "6-9"),
        ("It lasts 10 hours and charges in 2 hours.", "It lasts {} hours.", "10", "2"),
        ("It lasts 10 hours and charges in 2 hours.", "It charges in {} hours.", "2", "10"),
        ("In test 20, the battery lasted 10 hours.", "It lasted {} hours.", "10", "20"),
        ("The team scored 10.[20]", "The team scored {}.", "10", "20"),
        ("Prices rose by 4.5 percent.", "Prices rose {}%.", "4.5", "45"),
    ],
)
def test_figures_in_other_forms(text, claim, right, wrong):
    assert only(claim.format(right), text).found is True
    assert only(claim.format(wrong), text).found is False


HISTORY = """The Harbour College was founded in 1890; Edith Marsh became its first head in 1891.
Its library was designed by Tomas Brandt. In 1902 the college moved from Leeds to Hull.
The World Maritime Fund paid for a new wing. Clara Voss taught navigation there in 1655.
"""


@pytest.mark.parametrize(
    ("claim", "right", "wrong"),
    [
        ("The Harbour College was founded in {}.", "1890", "1891"),
        ("{} became its first head in 1891.", "Edith Marsh", "Clara Voss"),
        ("{} designed its library.", "Tomas Brandt", "Edith Marsh"),
        ("The college moved to {} in 1902.", "Hull", "Norway"),
        ("The {} paid for a new wing.", "WMF", "Harbour College"),
        ("Navigation was taught there by {}.", "Voss", "Isaac Newton"),
        ("Voss taught navigation in the {}.", "1600s", "1700s"),
    ],
)
def test_a_detail_must_stand_in_its_place(claim, right, wrong):
    assert only(claim.format(right), HISTORY).found is True
    assert only(claim.format(wrong), HISTORY).found is False


def test_an_added_name_is_never_found_and_is_marked_in_a_short_sentence():
    short = only("The library in Yorkshire was designed by Tomas Brandt.", HISTORY)
    assert (short.found, short.reason) == (False, "the source does not have Yorkshire")
    retold = only(
        "The college, a Yorkshire school that taught navigation, gained a library designed by "
        "Tomas Brandt and later a new wing.",
        HISTORY,
    )
    assert (retold.found, retold.reason) == (None, "the source does not name Yorkshire")


def test_every_doubt_is_named():
    claim = (
        "The college, a Yorkshire school that taught navigation, gained a "
        "library designed by Tomas Brandt and later a new wing facing Denmark."
    )
    citation = only(claim, HISTORY)
    assert citation.found is None
    assert all(f"does not name {name}" in citation.reason for name in ("Yorkshire", "Denmark"))


def test_a_year_may_come_from_the_date_of_the_page():
    page = f"Posted by the city desk on 4 June 2018 at noon\n{BREAD}\n{BREAD}\nThe bridge opened."
    assert only("The bridge opened in 2018.", page).found is True
    assert only("The bridge opened in 2017.", page).found is False


def test_a_long_page_that_shares_only_a_name_and_a_year_is_marked():
    claim = "In 1995 Acme bribed inspectors, forged permits and dumped solvent into the river."
    assert only(claim, REVIEW + f"{BREAD}\n" * 20).found is False


def test_a_year_that_news_only_implies_is_not_checked():
    news = "The council opened the new bridge on Tuesday."
    assert only("The council opened the new bridge in 2019.", news).found is None


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("The Aero lasts 10 hours and the Zeta 17 hours [1][2].", [True, True]),
        ("The Aero lasts 10 hours and the Zeta 19 hours [1][2].", [False, False]),
        ("The Aero lasts 10 hours [1], while the Zeta lasts 17 hours [2].", [True, True]),
        ("The Aero lasts 17 hours [1], while the Zeta lasts 10 hours [2].", [False, False]),
        ("The battery lasts 17 hours [1, 2].", [False, True]),
        ("The battery lasts 10 hours [1][3].", [True, False]),
    ],
)
def test_several_sources_share_a_sentence(answer, expected):
    assert [c.found for c in check(answer, sources(REVIEW, RIVAL, BREAD))] == expected


def test_a_source_that_is_absent_or_empty():
    answer = "The battery lasts 10 hours [1, 7]."
    empty, absent = check(answer, sources(""))
    assert (empty.found, empty.reason) == (False, "the source could not be read")
    assert (absent.found, absent.reason) == (False, "there is no source 7")
    assert answer[empty.start : empty.end] == answer[absent.start : absent.end] == "[1, 7]"


def test_a_paged_source_gives_its_page():
    pages = [BREAD] * 300
    pages[216] = "The valve must be replaced\nevery 400 hours."
    text = "".join(f"\f[Page {n}]\n{page}" for n, page in enumerate(pages, 1))
    citation = only("Page 217 says that the valve is replaced every 400 hours.", text)
    assert (citation.found, citation.page) == (True, 217)
    assert citation.link == "https://example.org/1#page=217"
    assert citation.passage == pages[216]


def test_a_pdf_line_may_break_before_the_figure():
    text = (
        "\f[Page 1]\nIn our own long test with the screen dimmed, the battery lasted\n10 hours."
        "\f[Page 2]\nDelivery takes 20 hours."
    )
    assert only("The battery lasted 10 hours.", text).found is True
    assert only("The battery lasted 20 hours.", text).found is False


def test_an_answer_without_markers_gets_related_passages():
    answer = "# Battery\nI looked up the battery test. The battery lasts 10 hours. Enjoy your day!"
    (citation,) = check(answer, sources(BREAD, REVIEW), related=[1, 2, 9])
    assert (citation.n, citation.related) == (2, True)
    assert citation.start == citation.end == answer.index(" Enjoy")
    assert "10 hours" in citation.passage
    assert check(answer, sources(BREAD, REVIEW), related=[1]) == []


def test_an_answer_with_a_marker_gets_no_related_passages():
    answer = "The battery lasts 10 hours [1]. A full charge takes 90 minutes."
    assert [c.related for c in check(answer, sources(REVIEW), related=[1])] == [False]


PLANS = "The Basic plan costs $10 a month. The Team plan costs $90 a year. Both have email support."


@pytest.mark.parametrize(
    "claim",
    [
        "Basic costs ${} per month",
        "Basic costs ${} plus tax",
        "Basic costs ${} per month, non-stop",
        "Basic plan café costs ${}",
    ],
)
def test_a_borrowed_word_does_not_make_another_language(claim):
    assert only(claim.format(99), PLANS).reason == "the source does not have $99"
    assert "language" not in only(claim.format(10), PLANS).reason


@pytest.mark.parametrize(
    "claim",
    ["Il piano costa 99 dollari.", "El plan cuesta 99 euros al mes.", "Der Tarif kostet 9."],
)
def test_a_short_claim_in_another_language_is_not_checked(claim):
    assert only(claim, PLANS).reason == "the source is in another language"


REPORT = f"""Sales rose 12% last year, while costs fell 3%. More than 10 million people use the app.
{PLANS} Maria Lopez is the chief executive of Acme. Tom Reed runs the sales team at Acme.
The firm was founded by Ann Berg in a garage."""


@pytest.mark.parametrize(
    ("claim", "right", "wrong"),
    [
        ("Basic costs $10 {}.", "per month", "a year"),
        ("The Basic plan costs $10{}.", "/mo", " annually"),
        ("Sales {} 12%.", "grew", "fell"),
        ("Costs {} 3%.", "dropped", "rose"),
        ("Sales were {} 12% last year.", "up", "down"),
        ("{} 10 million people use the app.", "Over", "Fewer than"),
        ("{} is the chief executive.", "Maria Lopez", "Tom Reed"),
        ("{} founded the firm.", "Ann Berg", "Maria Lopez"),
    ],
)
def test_one_word_turns_a_claim_round(claim, right, wrong):
    assert only(claim.format(right), REPORT).found is True
    assert only(claim.format(wrong), REPORT).found is False


@pytest.mark.parametrize(
    ("claim", "right", "wrong"),
    [
        ("Acme's yearly sales {} by 12%.", "increased", "declined"),
        ("The app has {} than 10 million users.", "more", "fewer"),
        ("Acme's chief executive is {}.", "Maria Lopez", "Tom Reed"),
    ],
)
def test_a_reworded_claim_that_is_turned_round_is_never_found(claim, right, wrong):
    assert only(claim.format(right), REPORT).found is True
    assert only(claim.format(wrong), REPORT).found is not True


CEDAR = (
    "The Cedar Pro costs $899. It lasts 10 hours and weighs 1.1 kg. Its case was $199, now $150."
)
ASTER = "The Aster 14 is a laptop. It weighs 1.4 kg and lasts 20 hours. The Aster 14 costs $499."


@pytest.mark.parametrize(
    "answer",
    [
        "**Cedar Pro** [1]\n- Costs $899\n- Lasts {} hours",
        "## Cedar Pro [1]\n\nIt lasts {} hours.\n\n## Aster 14\n\nIt costs $499.",
        "1. **Cedar Pro** [1]\n- Lasts {} hours\n2. **Aster 14**\n- Costs $499",
        "## Cedar Pro [1]\n### Battery\n- Lasts {} hours",
        "Cedar Pro [1]:\nLasts {} hours",
        "Key facts [1]:\n\n1. Costs $899\n2. Lasts {} hours\n\nAsk me about 3 others.",
        "- Cedar Pro [1]\n  - Lasts {} hours\n  - Rated 5 stars [2]\n- Aster 14\n  - Costs $499",
        "| | Cedar Pro [1] | Aster |\n|-|-|-|\n| Costs | $899 | $499 |\n| Lasts | {} hours | 9 |",
        "| Model | Battery [1] |\n|:--|--:|\n| Cedar Pro | {} hours |",
        "Cedar Pro [1]:\n\n| Fact | Value |\n|-|-|\n| Lasts | {} hours |",
    ],
)
def test_a_marker_answers_for_what_it_heads(answer):
    right, wrong = (check(answer.format(hours), sources(CEDAR))[0] for hours in (10, 20))
    assert (right.found, right.reason) == (True, "")
    assert (wrong.found, wrong.reason) == (False, "the source does not have 20 hours")
    assert "20 hours" in wrong.claim
    assert "10 hours" in wrong.passage


def test_a_heading_says_whose_figures_its_list_gives():
    page = sources(f"{CEDAR}\n{ASTER}")
    assert check("**Cedar Pro** [1]\n- Costs $899", page)[0].found is True
    assert check("**Cedar Pro** [1]\n- Costs $499", page)[0].found is False
    assert check("**Cedar Pro** [1]\n- Waterproof", page)[0].found is False


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("It is {} g lighter than the Aster 14 [1][2].", 300, 500),
        ("The case is ${} off [1].", 49, 59),
        ("The case has a ${} discount [1].", 49, 59),
        ("The case is {}% off [1].", 25, 40),
        ("The Aster 14 saves you ${} [1][2].", 400, 450),
    ],
)
def test_a_difference_of_the_sources_figures_is_not_checked(answer, right, wrong):
    assert {c.found for c in check(answer.format(right), sources(CEDAR, ASTER))} == {None}
    assert {c.found for c in check(answer.format(wrong), sources(CEDAR, ASTER))} == {False}


@pytest.mark.parametrize(
    ("text", "claim", "right", "wrong"),
    [
        ("Sales at Acme, a maker of toys, rose 12%.", "Sales {} 12%.", "rose", "fell"),
        ("| Plan | Price |\n|-|-|\n| Basic | $10/mo |", "Basic: $10 a {}.", "month", "year"),
    ],
)
def test_a_shared_figure_is_enough_to_doubt_an_opposite(text, claim, right, wrong):
    assert only(claim.format(right), text).found is True
    assert only(claim.format(wrong), text).found is not True


def test_a_plain_figure_is_not_excused_as_a_difference():
    assert only("The case costs $49.", CEDAR).found is False


def test_a_reason_quotes_only_a_real_unit():
    assert only("Aster 15 costs $499.", ASTER).reason == "the source does not have 15"


def test_a_figure_whose_unit_the_source_leaves_out_is_not_marked():
    page = "To vote, men had to be adults (the age was set at 25) and resident for one year."
    assert only("Men had to be 25 years old to vote.", page).found is not False
    assert only("Men had to be 30 years old to vote.", page).found is False


WORDS = """[1] [2] [1,2] 【1】 [^1] ` ``` $ | - # * " “ ” ( ) . , : 0 1 20 3.5 1,200 .5 ٣ ² May
3rd pm hours million twenty a Acme US İ ſ K ß 万 年 电池 ที่ Sources: °C € x"""
SPACES = [" ", " ", " ", "\n", "\n\n", "\r", "\t", "\0", "\f[Page 1]\n"]
PIECES = st.sampled_from(WORDS.split() + SPACES)
TEXTS = st.lists(PIECES | st.text(max_size=3), max_size=30).map("".join)


@settings(max_examples=300, deadline=None)
@given(TEXTS, TEXTS)
def test_any_answer_and_source_give_true_spans_and_passages(answer, text):
    citations = check(answer, sources(text), related=[1])
    assert [c.start for c in citations] == sorted(c.start for c in citations)
    for citation in citations:
        assert 0 <= citation.start <= citation.end <= len(answer)
        assert citation.passage in text
        assert bool(citation.reason) == (citation.found is not True)


def test_a_date_that_the_source_gives_is_not_overruled_by_a_loosely_alike_sentence():
    page = (
        "Ines Duarte will receive the 2019 Alder Grove Prize in botany.\n"
        f"{BREAD}\nPast winners\nOtto Lind (1974), for his work on mosses."
    )
    citation = only("Named after Alder Grove, the prize was first presented in 1974.", page)
    assert citation.found is None


def test_words_scattered_over_a_page_are_not_a_found_passage():
    lines = ["The harbour is deep.", "Ferries are blue.", "Winter is long.", "Cargo is heavy."]
    page = f"\n{BREAD} {RIVAL}\n".join(lines)
    claim = "Ferries stopped carrying cargo from the harbour after winter storms."
    assert only(claim, page).found is None
