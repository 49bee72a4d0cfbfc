import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.events import ToolFinished, only
from tests.fakes.dog_api import NAMES, DogApi, breed
from tests.fakes.http import Response
from tests.fakes.model import Say
from tools.dogs import names, service
from tools.dogs.breeds import Breed
from tools.dogs.facts import BUILT_IN

BREEDS = [Breed.model_validate(breed(name)) for name in NAMES]


@pytest.fixture
def dogs(monkeypatch):
    with DogApi() as server:
        monkeypatch.setenv("DOGEARED_DOG_API_URL", f"{server.url}/")
        yield server


def told(run):
    return [step.text for step in only(ToolFinished, run.turn.log)]


async def test_facts_do_not_repeat_in_a_conversation_even_after_a_restart(dogeared, model, dogs):
    fact = ("get_dog_fact", {})
    model.will(
        Say(calls=[fact] * 3), "Three.", Say(calls=[fact]), "One.", Say(calls=[fact]), "One."
    )
    first = await dogeared.ask("Three dog facts")
    await dogeared.restart()
    second = await dogeared.ask("Another", conversation=first.conversation)
    assert sorted(told(first) + told(second)) == dogs.facts
    assert told(await dogeared.ask("A new conversation")) == dogs.facts[:1]


async def test_a_service_with_nothing_new_gives_way_to_the_list(dogeared, dogs):
    dogs.facts = ["The only fact."]
    assert (await dogeared.tool("get_dog_fact")).text == "The only fact."
    assert "built-in list, because the dog service has nothing new" in (
        (await dogeared.tool("get_dog_fact")).text
    )


@pytest.mark.parametrize(
    "reply",
    [Response("Down", 503), Response("Slow down", 429), "<html>", [], {"data": [1]}, {"data": []}],
)
async def test_a_broken_service_gives_a_labelled_fact_and_no_breed(dogeared, dogs, reply):
    dogs.fault = lambda request: reply
    fact = await dogeared.tool("get_dog_fact")
    assert fact.ok and fact.data["fact"] in BUILT_IN
    assert "built-in" in fact.text and "built-in" in fact.summary
    card = await dogeared.tool("get_dog_breed", name="beagle")
    assert not card.ok and card.text.startswith("The dog service is not available.")


async def test_built_in_facts_run_out_rather_than_repeat(dogeared):
    facts = [(await dogeared.tool("get_dog_fact")).data["fact"] for _ in BUILT_IN]
    assert sorted(facts) == sorted(BUILT_IN)
    assert not (await dogeared.tool("get_dog_fact")).ok


async def test_a_service_that_hangs_is_waited_for_once(dogeared, dogs, monkeypatch):
    monkeypatch.setattr(service, "FACT_SECONDS", 0.3)
    await dogeared.tool("get_dog_fact")
    dogs.fault = lambda request: dogs.closing.wait() and ""
    for _ in range(3):
        assert (await dogeared.tool("get_dog_fact")).data["source"] == "built-in"
    assert len(dogs.requests) <= 2


async def test_a_breed_has_a_card_with_its_picture_and_credit(dogeared, dogs):
    result = await dogeared.tool("get_dog_breed", name="beagle")
    [card] = result.views
    assert result.text.startswith("Beagle: A small scent hound")
    assert card.facts == {
        "Life span": "12 to 15 years",
        "Weight": "9 to 11.5 kg",
        "Height": "33 to 41 cm",
        "Origin": "England",
        "Coat": "short, smooth",
        "Character": "merry, curious",
        "Hypoallergenic": "no",
    }
    assert card.image == "https://images.example/beagle-600.webp"
    assert "Example Kennels, CC BY-SA 4.0" in card.credit


async def test_what_the_service_does_not_know_is_left_out(dogeared, dogs):
    dogs.breeds.append({"name": None})
    [card] = (await dogeared.tool("get_dog_breed", name="pug")).views
    assert list(card.facts) == ["Life span", "Weight", "Hypoallergenic"]
    assert (card.image, card.credit) == ("", "Data: dogapi.dog")


async def test_fields_of_another_shape_are_used_where_they_can_be(dogeared, dogs):
    odd = {"origin": "Germany", "traits": ["calm", 3], "coat": "short", "other_names": "Bully"}
    odd |= {"life": {"min": "?", "max": 12}, "male_weight": [], "female_weight": "heavy"}
    odd |= {"hypoallergenic": "unknown", "images": [7, "https://images.example/boxer.jpg"]}
    dogs.breeds.append(breed("Boxer") | odd)
    [card] = (await dogeared.tool("get_dog_breed", name="boxer")).views
    assert (card.subtitle, card.image) == ("Bully", "https://images.example/boxer.jpg")
    assert card.facts == {
        "Life span": "12 years",
        "Origin": "Germany",
        "Coat": "short",
        "Character": "calm",
    }


KEYS = st.sampled_from(["min", "country", "type", "temperament", "url", "attribution", "author"])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.sampled_from([field for field in Breed.model_fields if field != "name"]), JSON)
def test_no_optional_field_loses_a_breed(field, value):
    assert Breed.model_validate(breed("Beagle") | {field: value}).card().title == "Beagle"


@pytest.mark.parametrize(
    ("typed", "expected"),
    {
        "BEAGLES": "Beagle",
        "beagel": "Beagle",
        "the german shepard": "German Shepherd Dog",
        "Alsatian": "German Shepherd Dog",
        "golden retreiver puppies": "Golden Retriever",
        "labrador": "Labrador Retriever",
        "black lab": "Labrador Retriever",
        "huskies": "Siberian Husky",
        "dashund": "Dachshund",
        "teckel": "Dachshund",
        "sausage dog": "Dachshund",
        "shitzu": "Shih Tzu",
        "rotwiler": "Rottweiler",
        "St. Bernard": "Saint Bernard",
        "bichon frise": "Bichon Frisé",
        "bull dog": "Bulldog",
        "collie": "Collie",
        "pitbull": "American Pit Bull Terrier",
        "mini poodle": "Poodle (Miniature)",
        "Irish Terrier": None,
        "labradoodle": None,
        "eagle": None,
        "pig": None,
        "dog": None,
        "???": None,
    }.items(),
)
def test_names(typed, expected):
    assert [found.name for found in names.matching(typed, BREEDS)] == [expected] * bool(expected)


@given(st.sampled_from([name for name in NAMES if len(name) > 6]), st.data())
def test_a_dropped_letter_is_forgiven(name, data):
    inner = [n for n in range(1, len(name)) if name[n - 1 : n + 1].isalpha()]
    at = data.draw(st.sampled_from(inner))
    assert name in [found.name for found in names.matching(name[:at] + name[at + 1 :], BREEDS)]


async def test_a_name_that_fits_several_breeds_or_none(dogeared, dogs):
    two = await dogeared.tool("get_dog_breed", name="retriever")
    assert [card.title for card in two.views] == ["Golden Retriever", "Labrador Retriever"]
    many = await dogeared.tool("get_dog_breed", name="terrier")
    assert not many.ok and "fits 4 breeds" in many.text
    none = await dogeared.tool("get_dog_breed", name="Irish Sheep")
    assert not none.ok and none.text.endswith("Did you mean the Irish Setter?")


async def test_every_page_is_fetched_once(dogeared, dogs):
    dogs.largest_page = 10
    for name in ("Yorkshire Terrier", "Beagle"):
        assert (await dogeared.tool("get_dog_breed", name=name)).ok
    assert len(dogs.requests) == 3


async def test_an_old_list_is_renewed_and_serves_while_it_cannot_be(dogeared, dogs, monkeypatch):
    monkeypatch.setattr(service, "BREEDS_FRESH_SECONDS", 0)
    assert not (await dogeared.tool("get_dog_breed", name="Whippet")).ok
    dogs.breeds.append(breed("Whippet"))
    assert (await dogeared.tool("get_dog_breed", name="Whippet")).ok
    dogs.fault = lambda request: Response("Down", 503)
    assert (await dogeared.tool("get_dog_breed", name="Whippet")).ok
