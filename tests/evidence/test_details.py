"""Small differences that change what a sentence says, and large ones that do not."""

import pytest

from agent.evidence.citations import check
from tests.evidence.test_citations import BREAD, REVIEW, only, sources


@pytest.mark.parametrize("around", ["", f"{BREAD}\n{REVIEW}\n"], ids=["alone", "in a page"])
@pytest.mark.parametrize(
    ("sentence", "given", "same", "wrong"),
    [
        ("The fund returned {} last year.", "-3.5%", "−3.5 percent", "3.5%"),
        ("The fund returned {} last year.", "3.5%", "+3.5%", "-3.5%"),
        (
            "The fund's result was {} last year.",
            "-$5 million",
            "a loss of $5 million",
            "$5 million",
        ),
        ("Take the tablets {} with food.", "twice a day", "2 times a day", "once a day"),
        ("Take the tablets {} with food.", "three times daily", "3 times daily", "twice daily"),
        ("Norway finished {} in the medal table.", "third", "3rd", "first"),
        ("Norway finished {} in the medal table.", "2nd", "second", "third"),
        ("Each guest may bring {} on board.", "two bags", "2 bags", "one bag"),
        ("Let the jam cool for {} before sealing.", "10 minutes", "ten minutes", "an hour"),
        ("The warranty lasts {} from purchase.", "a week", "1 week", "a year"),
        ("{} helps the body absorb calcium.", "Vitamin D", "vitamin D", "Vitamin C"),
        ("The bridge was bombed in {}.", "World War II", "the Second World War", "World War I"),
        ("Parking costs {} on weekdays.", "£3", "3 pounds", "3 lb"),
        ("The flat measures {} in all.", "50 m^2", "50 square metres", "50 metres"),
        ("{} raised interest rates.", "The Federal Reserve", "The Fed", "The Treasury"),
        ("It gained a {} compiler.", "Just-In-Time", "JIT", "LLVM"),
        ("Tankers cross the {} daily.", "Persian Gulf", "Persian Gulf", "Red Sea"),
        ("The sailor became the {} to win the harbour cup.", "23rd person", "first woman", None),
        (
            "Groups write to {} first.",
            "info@mill.example",
            "Info@mill.example",
            "groups@mill.example",
        ),
        ("Take the tablets {} with food.", "every day", "once a day", None),
        ("{} your doctor if the rash spreads.", "Contact", "Consult", None),
        ("{} leftovers in the fridge.", "Keep", "Store", None),
        ("{} the city's largest parks.", "It is the third of", "It is one of", None),
        ("Stir the sauce {} it boils.", "2 times before", "once", None),
        ("The warranty lasts {} from purchase.", "12 months", "a year", None),
    ],
)
def test_a_detail_in_other_words_and_a_wrong_one(sentence, given, same, wrong, around):
    text = f"{around}{sentence.format(given)}\n{around}"
    assert only(sentence.format(same), text).found is True
    assert wrong is None or only(sentence.format(wrong), text).found is False


def test_a_letter_in_a_list_counts():
    page = "Carrots are rich in vitamin A and C. Eggs are rich in vitamin D."
    assert only("Carrots are rich in vitamin C.", page).found is True


def test_a_label_before_a_dash_is_no_name():
    assert only("- **Best For Travel** – The case weighs 1.2 kg.").found is True


def test_two_figures_set_against_each_other_share_a_unit():
    page = "The Birch lasts 17 hours and the Aster lasts 10 hours."
    assert only("The Birch lasts longer (17 vs. 10 hours).", page).found is True


def test_a_scale_in_a_tables_header_is_not_checked():
    table = "| Firm | Revenue ($m) |\n| --- | --- |\n| Acme | 4.2 |"
    assert only("Acme's revenue was $4.2 million.", table).found is None
    assert only("Acme's revenue was $5.2 million.", table).found is False


@pytest.mark.parametrize(("aster", "birch", "found"), [(999, 749, True), (749, 999, False)])
def test_figures_cannot_change_places_between_sources(aster, birch, found):
    pages = sources("The Aster costs $999.", "The Birch costs $749.")
    answer = f"The Aster costs ${aster} and the Birch costs ${birch} [1][2]."
    assert [citation.found for citation in check(answer, pages)] == [found, found]


def test_one_clause_may_set_two_sources_figures_side_by_side():
    pages = sources("The Aster lasts 10 hours.", "The Birch lasts 17 hours.")
    answer = "Unlike the Aster, the Birch lasts 17 hours instead of 10 hours [1][2]."
    assert False not in [citation.found for citation in check(answer, pages)]


def test_a_source_that_has_another_figure_for_its_subject_disagrees():
    pages = sources("The Aster 14 costs $999.", "The Birch 15 costs $749.")
    assert check("The Birch 15 costs $999 [1][2].", pages)[1].found is False


def test_a_span_is_not_borne_out_by_another_steps():
    recipe = "Bake for 60 minutes. Let the loaf cool for 10 minutes."
    assert only("Let the loaf cool for an hour.", recipe).found is False


def test_a_figure_in_a_heading_holds_only_for_its_section():
    log = "## Version 2.31\n\n### Removed\n\n- Dropped the fax.\n\n## Version 2.32\n\n- Faster."
    assert only("Version 2.31 dropped the fax.", log).found is True
    assert only("Version 2.32 dropped the fax.", log).found is None
    assert "2.32" not in only("It dropped the fax.", log).passage


def test_a_row_far_from_its_header_is_shown_alone():
    rows = "\n".join(f"| Item{n}x | ${n + 100} |" for n in range(100))
    table = f"| Name | Price |\n| --- | --- |\n{rows}\n| Kettle | $49 |\n{rows}"
    assert only("The kettle costs $49.", table).passage == "| Kettle | $49 |"
