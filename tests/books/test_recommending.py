import pytest

from tests.fakes.http import Response


@pytest.fixture
def recommend(dogeared, open_library):
    async def run(level="advanced", **arguments):
        await dogeared.tool("update_reading_level", reading_level=level)
        return await dogeared.tool("recommend_book", **arguments)

    return run


def titles(result):
    return [card.title for card in result.views]


async def test_the_level_comes_first(dogeared, open_library):
    result = await dogeared.tool("recommend_book")
    assert not result.ok and "level" in result.text and not open_library.requests


async def test_a_favourite_guides_the_choice_and_is_named(dogeared, recommend, open_library):
    await dogeared.tool("add_book", title="Dune", author="Frank Herbert", rating=5)
    result = await recommend()
    assert titles(result) == ["Red Mars", "Hyperion", "Foundation"]
    card = result.views[0]
    assert "Like Dune, which you gave 5 stars" in card.text and "570 pages" in card.text
    assert card.link == f"{open_library.url}/works/OL4W" and card.link in result.text
    assert "/b/id/1004-M.jpg" in card.image and card.facts == {"First published": "1992"}

    await dogeared.tool(card.actions[0].tool, **card.actions[0].arguments)
    shelved = (await dogeared.tool("show_shelf", status="to-read")).views
    assert [view.image for view in shelved if view.kind == "card"] == [card.image]


@pytest.mark.parametrize(
    ("level", "first", "left_out"),
    [
        ("beginner", "Treasure Island", "Lord Jim"),
        ("advanced", "Moby Dick; or, The Whale", "Treasure Island"),
    ],
)
async def test_the_level_guides_the_choice(recommend, level, first, left_out):
    picks = titles(await recommend(level, topic="A book about the sea"))
    assert picks[0] == first and left_out not in picks
    assert titles(await recommend(level, topic="the sea")) == [left_out]


async def test_shelved_and_disliked_books_are_never_recommended(dogeared, recommend):
    await dogeared.tool("add_book", title="Moby-Dick", author="Melville")
    await dogeared.tool("remove_book", title="lord jim", disliked=True)
    await dogeared.tool("add_book", title="Treasure Island: Illustrated", rating=1)
    await dogeared.tool("remove_book", title="Treasure Island: Illustrated", disliked=True)
    await dogeared.tool("remove_book", title="Treasure Island: Illustrated")
    assert titles(await recommend(topic="sea")) == ["The Old Man and the Sea"]
    refused = await recommend(title="Lord Jim", author="Joseph Conrad")
    assert "disliked" in refused.text and "Lord Jim" not in titles(refused)


@pytest.mark.parametrize(("title", "year"), [("middlemarch", 1871), ("It", 1986)])
async def test_a_suggestion_is_looked_up(recommend, title, year):
    [book] = (await recommend(title=title)).data["books"]
    assert book["checked"] and book["year"] == year


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"topic": "sci-fi"}, "Red Mars"),
        ({"topic": "a good horror novel"}, "It"),
        ({"topic": "books by Joseph Conrad"}, "Lord Jim"),
        ({"topic": "sea books by Melville"}, "Moby Dick; or, The Whale"),
        ({"author": "F. Herbert"}, "Dune"),
        ({"title": "Jane Eyre", "author": "C. Bronte"}, "Jane Eyre"),
    ],
)
async def test_a_request_need_not_use_the_catalogues_words(recommend, arguments, expected):
    result = await recommend(**arguments)
    assert expected in titles(result) and "may not exist" not in result.text


@pytest.mark.parametrize("topic", ["something like Dune", "Books similar to Dune by Frank Herbert"])
async def test_a_named_example_outweighs_the_favourites(dogeared, recommend, topic):
    await dogeared.tool("add_book", title="Lord Jim", author="Joseph Conrad", rating=5)
    result = await recommend(topic=topic)
    assert titles(result) == ["Red Mars", "Hyperion", "Foundation"]
    assert "Like Dune, its subjects include science fiction and ecology" in result.views[0].text


async def test_an_unknown_example_is_named(recommend):
    result = await recommend(topic="like The Glass Orchard")
    assert not result.ok and "glass orchard" in result.text.lower()


async def test_an_invented_book_is_replaced_with_real_ones(recommend):
    result = await recommend(title="Middlemarch", author="Dan Simmons")
    assert "may not exist" in result.text
    assert [card.subtitle for card in result.views if card.title == "Middlemarch"] == [
        "George Eliot"
    ]


@pytest.mark.parametrize("failure", [Response("Slow", 429), Response("<html>"), Response([1])])
async def test_without_the_catalogue_a_suggestion_is_unchecked(recommend, open_library, failure):
    open_library.failure = failure
    result = await recommend(title="Emma", author="Jane Austen")
    assert result.ok and "unchecked" in result.text and "unchecked" in result.views[0].text
    assert "Emma by Jane Austen" in result.text
    assert not (await recommend(topic="sea")).ok


async def test_a_rate_limit_is_respected(recommend, open_library):
    open_library.failure = Response("Too many requests", 429)
    for topic in ("sea", "whaling"):
        assert not (await recommend(topic=topic)).ok
    assert len(open_library.requests) == 1


async def test_odd_records_are_survived(recommend, open_library):
    open_library.works = [
        {"key": "@elsewhere.example/", "title": "Bad key", "subject": ["sea"]},
        {"key": "/works/OL1W", "subject": ["sea"]},
        {"key": "/works/OL2W", "title": "Bare", "subject": "sea", "cover_i": -1, "author_name": 3},
    ]
    [card] = (await recommend(topic="sea")).views
    assert (card.title, card.image) == ("Bare", "")


async def test_requests_are_plain_named_and_never_repeated(recommend, open_library):
    for _ in range(2):
        await recommend(topic='x" OR key:* &limit=9')
    assert open_library.queries == ['subject:"x or key limit 9"', "x or key limit 9"]
    assert open_library.requests[0].headers["User-Agent"] == "Dogeared (owner@example.org)"
