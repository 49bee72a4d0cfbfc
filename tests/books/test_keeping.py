import pytest

from agent.visitor import Visitor
from tests.fakes.model import call


async def test_a_book_is_added_updated_found_removed_and_restored(
    either_database, dogeared, listed
):
    added = await dogeared.tool("add_book", title="Thérèse Raquin", author="Zola, Émile")
    assert added.summary == "Added Thérèse Raquin"
    await dogeared.tool("add_book", title="THERESE RAQUIN", status="Finished", rating="4.5 stars")
    await dogeared.restart()
    whole = [("Thérèse Raquin", "Émile Zola", "read", 4.5)]
    assert await listed("title", "author", "status", "rating", query="emile") == whole
    assert await listed("title", status="to-read") == []

    assert (await dogeared.tool("remove_book", title="therese raquin", author="zola")).ok
    assert await listed("title") == []
    assert (await dogeared.tool("undo_change")).text == "Undid removing Thérèse Raquin."
    assert await listed("title", "author", "status", "rating") == whole


@pytest.mark.parametrize(
    ("first", "second", "books"),
    [
        (("Dune (Dune, #1)", "Frank Herbert"), ("dune", "F. Herbert"), 1),
        (("The Hobbit", "J.R.R. Tolkien"), ("Hobbit", "JRR Tolkien"), 1),
        (("The Hobbit", "J.R.R. Tolkien"), ("Hobbit, The", "JRR Tolkien"), 1),
        (("Wizard of Earthsea, A (Earthsea, #1)", ""), ("A Wizard of Earthsea", ""), 1),
        (("Emma by Jane Austen", ""), ("Emma", "Alexander McCall Smith"), 2),
        (("Stand by Me", ""), ("Stand", ""), 2),
        (("Death by Black Hole", ""), ("Death", "Todd May"), 2),
        (("Death by Black Hole", ""), ("Death by Black Hole", "Neil deGrasse Tyson"), 1),
        (("Good Omens", "Terry Pratchett & Neil Gaiman"), ("Good Omens", "Neil Gaiman"), 1),
        (("Snømannen", "Jo Nesbø"), ("Snomannen", "Jo Nesbo"), 1),
        (("Ender’s Game", ""), ("Ender's Game", "Orson Scott Card"), 1),
        (("Meditations", "Marcus Aurelius"), ("Meditations", "René Descartes"), 2),
        (("Poems", "Emily Brontë"), ("Poems", "Anne Brontë"), 2),
        (("Saga (Saga, #1)", "Brian Vaughan"), ("Saga (Saga, #2)", "Brian Vaughan"), 2),
        (("C Primer", ""), ("C++ Primer", ""), 2),
        (("かき", ""), ("かぎ", ""), 2),
        (("?", ""), ("!", ""), 2),
    ],
)
async def test_what_counts_as_one_book(dogeared, listed, first, second, books):
    for title, author in (first, second):
        assert (await dogeared.tool("add_book", title=title, author=author)).ok
    assert len(await listed("title")) == books


@pytest.mark.parametrize("title", ["Emma", "Stand by Me"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("importing", [False, True])
async def test_an_author_typed_into_the_title_makes_no_second_book(
    dogeared, listed, imported, title, order, importing
):
    first, second = [(f"{title} by Jane Austen", ""), (title, "Jane Austen")][::order]
    await dogeared.tool("add_book", title=first[0], author=first[1], rating=4)
    if importing:
        await imported(f"Title,Author\n{','.join(second)}")
    else:
        await dogeared.tool("add_book", title=second[0], author=second[1])
    assert await listed("title", "author", "rating") == [(title, "Jane Austen", 4)]


async def test_an_ambiguous_removal_asks_which_and_its_buttons_answer(dogeared, listed):
    for author in ("Marcus Aurelius", "René Descartes"):
        await dogeared.tool("add_book", title="Meditations", author=author)
    asked = await dogeared.tool("remove_book", title="Meditations")
    assert not asked.ok and "Marcus Aurelius" in asked.text and "René Descartes" in asked.text
    assert len(await listed("title")) == 2
    button = next(form for form in asked.views if "Descartes" in form.label)
    await dogeared.tool(button.tool, **button.arguments)
    assert await listed("author") == ["Marcus Aurelius"]


async def test_removing_a_missing_book_says_so_and_spares_similar_ones(dogeared, listed):
    await dogeared.tool("add_book", title="Dune Messiah")
    result = await dogeared.tool("remove_book", title="Dune")
    assert not result.ok and "Dune is not on the shelf" in result.text
    assert "Dune Messiah" in result.text and await listed("title") == ["Dune Messiah"]


async def test_a_disliked_book_is_removed_unless_it_has_a_rating(dogeared, listed):
    await dogeared.tool("add_book", title="Emma")
    await dogeared.tool("add_book", title="Ulysses", rating=2)
    for title in ("Emma", "Ulysses"):
        await dogeared.tool("remove_book", title=title, disliked=True)
    assert await listed("title") == ["Ulysses"]
    assert "disliked" in (await dogeared.tool("list_books")).text


@pytest.mark.parametrize(
    "arguments",
    [{"rating": 6}, {"rating": -1}, {"rating": "great"}, {"status": "lent"}, {"title": " "}],
)
async def test_bad_arguments_change_nothing(dogeared, listed, arguments):
    result = await dogeared.tool("add_book", **{"title": "Emma"} | arguments)
    assert not result.ok and next(iter(arguments)) in result.text
    assert await listed("title") == []


async def test_a_search_is_only_words(dogeared, listed):
    await dogeared.tool("add_book", title="Emma", author="Jane Austen")
    for query in ("%", "_", "' OR 1=1 --", "\0x"):
        assert await listed("title", query=query) == []
    assert await listed("title", query="Emma by Austen") == ["Emma"]


async def test_a_byline_is_split_only_when_a_model_wrote_it(dogeared, model, listed):
    for title in ("Dune by Frank Herbert", "Stand by Me", "Death by Black Hole"):
        model.will(call("add_book", title=title), "Done.")
        await dogeared.ask("Add it")
    await dogeared.tool("add_book", title="Poems by Two Brothers")
    assert await listed("title", "author") == [
        ("Death by Black Hole", None),
        ("Dune", "Frank Herbert"),
        ("Poems by Two Brothers", None),
        ("Stand by Me", None),
    ]


async def test_recommending_is_offered_from_the_step_after_the_level_is_set(dogeared, model):
    model.will(call("update_reading_level", reading_level="Advanced"), "Noted.")
    await dogeared.ask("I read a lot", assistant="librarian")
    assert "recommend_book" not in model.offered(0)
    assert "advanced" in model.offered(1)["recommend_book"]["description"]


async def test_the_prompt_holds_a_visitors_own_shelf_only(dogeared, model):
    await dogeared.tool("add_book", title="Piranesi")
    await dogeared.ask("Hello", assistant="librarian")
    assert "Piranesi" in model.prompt()
    await dogeared.ask("Hello", assistant="librarian", visitor=Visitor("stranger"))
    assert "Piranesi" not in model.prompt()


async def test_the_summary_stays_short(either_database, dogeared, model, imported):
    await dogeared.ask("Hello", assistant="librarian")
    empty = len(model.prompt().encode())
    rows = "".join(f"{'鬱' * 300}{n},{'龘' * 200},5,reading\n" for n in range(50))
    await imported(f"Title,Author,Rating,Status\n{rows}")
    await dogeared.ask("Hello", assistant="librarian")
    assert "50 books (50 reading)" in model.prompt()
    assert len(model.prompt().encode()) - empty < 330  # no tokenizer needs more than one a byte
