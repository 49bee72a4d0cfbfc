import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from agent import tool
from agent.events import TextDelta, ToolFinished, ToolStarted, only
from agent.files import File
from agent.styles.json import choice
from tests.fakes.http import Response
from tests.fakes.model import Say, call

NONE = '[{"reply": {}}]'
LIMA = '[{"get_current_time_in_timezone": {"timezone": "Lima"}}]'
SHORT_LIMA = '[{"time_in": {"timezone": "Lima"}}]'  # as a small model knows the tool


@pytest.fixture(autouse=True)
def json_style(model, monkeypatch):
    monkeypatch.setenv("DOGEARED_STYLE", "json")


@pytest.fixture
def small(dogeared):
    dogeared.chat.model.small = True


def called(run):
    return [(step.name, json.loads(step.arguments)) for step in only(ToolStarted, run.turn.log)]


def schema(model, index):
    return json.dumps(model.bodies[index]["response_format"]["json_schema"]["schema"])


async def test_the_choice_is_hidden_and_the_answer_extends_its_prompt(dogeared, model):
    model.will(LIMA, NONE, "It is late in Lima.")
    run = await dogeared.send("Time in Lima?")
    texts = only(TextDelta, [event async for event in run.events()])
    assert "".join(delta.text for delta in texts) == run.done.answer == "It is late in Lima."
    assert called(run) == [("get_current_time_in_timezone", {"timezone": "Lima"})]
    _, chosen, answered = model.bodies
    assert answered["messages"][: len(chosen["messages"])] == chosen["messages"]
    assert "America/Lima" in model.prompt() and "response_format" not in answered
    assert not any("tools" in body for body in model.bodies)


@pytest.mark.parametrize(
    "written",
    [
        f"Sure!\n```json\n{LIMA}\n```",
        LIMA[1:-1],
        f'{{"calls": {LIMA}}}',
        '{"name": "get_current_time_in_timezone", "arguments": {"timezone": "Lima"}}',
        '{"tool": "get_current_time_in_timezone", "arguments": "{\\"timezone\\": \\"Lima\\"}"}',
    ],
)
async def test_a_server_that_ignores_the_schema_is_understood(dogeared, model, written):
    model.will(written, "It is late.")
    run = await dogeared.ask("Time in Lima?")
    assert called(run) == [("get_current_time_in_timezone", {"timezone": "Lima"})]
    assert run.done.answer == ("Sure!\n\n" if "Sure!" in written else "") + "It is late."


async def test_prose_is_the_answer_even_with_json_in_it(dogeared, model):
    model.will('Like this: {"name": "Ada", "born": 1815}')
    assert (await dogeared.ask("Show some JSON")).done.answer.startswith("Like this")
    assert len(model.bodies) == 1


@pytest.mark.parametrize("written", ['[{"add_book": {"title": "Du', "[]", ""])
async def test_a_broken_choice_never_reaches_the_reader(dogeared, model, written):
    model.will(written, "Sorry.")
    run = await dogeared.ask("Add Dune")
    assert (run.done.answer, called(run)) == ("Sorry.", [])


async def test_a_server_that_refuses_tools_and_schemas_still_calls(dogeared, model):
    def answer(body):
        for field in ("tools", "response_format"):
            if field in body:
                return Response({"error": {"message": f"{field} is not supported"}}, 400)
        return "It is late." if "America/Lima" in json.dumps(body) else LIMA

    dogeared.chat.model.style, model.fallback = "native", answer
    run = await dogeared.ask("Time in Lima?")
    assert (len(called(run)), run.done.answer) == (1, "It is late.")


async def test_a_tool_that_comes_and_goes_is_listed_last(dogeared, model):
    model.will('[{"update_reading_level": {"reading_level": "advanced"}}]', NONE, "Noted.")
    await dogeared.ask("I'm advanced")
    assert "recommend_book" not in schema(model, 0) and "recommend_book" in schema(model, 1)
    before, after = (body["messages"][0]["content"] for body in model.bodies[:2])
    steady, _, late = after.partition("\nrecommend_book(")
    assert before.startswith(steady) and "web_search(" in steady and "advanced reader" in late


async def test_endless_calls_end_in_an_answer(dogeared, model):
    model.fallback = lambda body: LIMA if "response_format" in body else "Enough."
    assert (await dogeared.ask("Time?")).done.answer == "Enough."


@pytest.mark.parametrize("is_small", [False, True])
async def test_history_may_hold_calls_that_are_not_on_offer(dogeared, model, is_small):
    dogeared.chat.model.style = "native"
    model.will(call("get_current_time_in_timezone", timezone="Lima"), Say(calls=[("gone", "{")]))
    first = await dogeared.ask("Time in Lima?")
    dogeared.chat.model.style, dogeared.chat.model.small = "json", is_small
    model.will(NONE, "Welcome.")
    run = await dogeared.ask("Thanks", conversation=first.conversation, assistant="librarian")
    assert run.done.answer == "Welcome."
    for body in model.bodies[-2:]:
        roles = [message["role"] for message in body["messages"]]
        assert roles == ["system", *["user", "assistant"] * (len(roles) // 2 - 1), "user"]


class Place(BaseModel):
    city: str


@pytest.mark.parametrize("is_small", [False, True])
async def test_a_dropped_in_tool_needs_no_examples(dogeared, model, is_small):
    @tool
    def get_weather(place: Place) -> str:
        """Get the weather."""
        return f"Rain in {place.city}"

    dogeared.add(get_weather)
    dogeared.chat.model.small = is_small
    model.will('[{"get_weather": {"place": {"city": "Oslo"}}}]')
    await dogeared.ask("Weather in Oslo?")
    assert "get_weather(place" in model.prompt(0) and "Rain in Oslo" in model.prompt()
    assert '"city"' in schema(model, 0) and "$ref" not in schema(model, 0)


async def test_a_small_model_answers_without_examples_and_chooses_once(dogeared, model, small):
    model.will(SHORT_LIMA, "It is late.")
    run = await dogeared.ask("Time there?")
    assert run.done.answer == "It is late." and len(model.bodies) == 2
    assert "Wolf Hall" in model.prompt(0) and "Wolf Hall" not in model.prompt(1)
    assert "America/Lima" in model.prompt(1) and "Time there?" in model.prompt(1)


async def test_an_alias_becomes_its_tool(dogeared, model, small):
    model.will('[{"dislike_book": {"title": "Emma"}}]')
    run = await dogeared.ask("I hated Emma")
    assert called(run) == [("remove_book", {"title": "Emma", "disliked": True})]


async def test_a_short_name_stands_in_the_history_too(dogeared, model, small):
    model.will(SHORT_LIMA, "Late.", NONE)
    first = await dogeared.ask("Time in Lima?")
    await dogeared.ask("Thanks", conversation=first.conversation)
    assert model.bodies[2]["messages"][-2]["content"] == SHORT_LIMA
    assert "get_current_time_in_timezone" not in model.prompt(2)


async def test_short_names_and_aliases_give_way_to_an_owners_tools(dogeared, model, small):
    @tool
    def get_weather(city: str) -> str:
        """Get the weather."""
        return "Rain"

    @tool
    def calculate(sum: str) -> str:
        """Do a sum."""
        return "4"

    dogeared.add(get_weather)
    dogeared.add(calculate)
    model.will('[{"calculate": {"sum": "2+2"}}]')
    assert called(await dogeared.ask("2+2?")) == [("calculate", {"sum": "2+2"})]
    assert '"weather"' not in schema(model, 0) and '"run_python"' in schema(model, 0)


async def test_a_call_waits_for_its_tool_within_a_turn(dogeared, model, small):
    model.will('[{"recommend_book": {}}, {"update_reading_level": {"reading_level": "beginner"}}]')
    run = await dogeared.ask("A book please, I'm a beginner")
    assert [name for name, _ in called(run)] == ["update_reading_level", "recommend_book"]


async def test_a_call_waits_for_the_next_message_on_the_same_prefix(dogeared, model, small):
    dogeared.chat.warm()
    await dogeared.chat.settle()
    model.will('[{"recommend_book": {"topic": "sea"}}]', "Your level?")
    first = await dogeared.ask("A sea story?")
    assert called(first) == [] and "reading level" in model.prompt()

    model.will('[{"update_reading_level": {"reading_level": "beginner"}}]')
    run = await dogeared.ask("Beginner", conversation=first.conversation)
    assert called(run)[1:] == [("recommend_book", {"topic": "sea"})]
    assert "Your level?" in model.prompt(-2) and "A sea story?" in model.prompt(-2)

    model.will(NONE)
    await dogeared.ask("Hello")
    assert model.bodies[0]["messages"][:-1] == model.bodies[-2]["messages"][:-1]


async def test_the_last_turns_call_is_not_made_again_beside_a_new_one(dogeared, model, small):
    model.will(
        SHORT_LIMA,
        "Late.",
        SHORT_LIMA[:-1] + ', {"list_books": {}}]',
        "None.",
        '[{"list_books": {}}]',
    )
    first = await dogeared.ask("Time in Lima?")
    for text in ("And my books?", "Again"):
        run = await dogeared.ask(text, conversation=first.conversation)
        assert called(run) == [("list_books", {})]


async def test_an_extra_call_that_nobody_asked_for_is_dropped(dogeared, model, small):
    model.will(
        SHORT_LIMA[:-1] + ', {"update_reading_level": {"reading_level": "beginner"}}]', "Late."
    )
    run = await dogeared.ask("Time in Lima?")
    assert called(run) == [("get_current_time_in_timezone", {"timezone": "Lima"})]


async def test_a_tool_that_has_just_come_on_offer_gets_its_chance(dogeared, model, small):
    model.will('[{"update_reading_level": {"reading_level": "beginner"}}]', NONE)
    run = await dogeared.ask("I'm a beginner")
    assert "recommend_book" in schema(model, 1) and "add_book" not in schema(model, 1)
    assert run.done.answer == "The reading level is now beginner." and len(model.bodies) == 2


async def test_a_failed_call_gets_no_set_answer(dogeared, model, small):
    model.will('[{"calculate": {"code": "6 * 7"}}]', '[{"calculate": {"code": "1 / 0"}}]', "No.")
    assert (await dogeared.ask("Six sevens?")).done.answer == "The result is: 42"
    assert (await dogeared.ask("One over nought?")).done.answer == "No."
    assert "ZeroDivisionError" in model.prompt()


async def test_a_small_model_can_write_only_addresses_that_it_was_given(dogeared, model, small):
    await dogeared.ask("Reviews of laptops, e.g. cheap ones?")
    assert "open_url" not in schema(model, 0)
    await dogeared.ask("Compare a.example/x, and (https://b.example/y).")
    assert '"enum": ["a.example/x", "https://b.example/y"]' in schema(model, -2)


async def test_tools_for_files_appear_with_a_file(dogeared, model, small):
    first = await dogeared.ask("Pets?", files=[File("lease.txt", b"No pets are allowed here.")])
    assert only(ToolFinished, first.turn.log)[0].ok and len(model.bodies) == 1
    await dogeared.ask("And rent?", conversation=first.conversation)
    assert "read_attachment" in schema(model, -2)
    await dogeared.ask("Hello")
    assert "read_attachment" not in schema(model, -2)


ARGUMENTS = st.dictionaries(st.text(), st.text() | st.integers() | st.lists(st.text()), max_size=3)


@given(
    st.lists(st.tuples(st.sampled_from(["one", "two"]), ARGUMENTS), max_size=3), st.text("ab \n`")
)
def test_what_is_written_is_read_back(calls, around):
    assert choice.read(around + choice.write(calls) + around, ["one", "two"]) == calls


@given(st.text('[]{}":, aname\\1'))
def test_no_text_breaks_the_reader(text):
    choice.watcher(lambda delta: None)(TextDelta(text=text))
    assert all(isinstance(name, str) for name, _ in choice.read(text, ["a"]) or [])


async def test_prose_beside_a_call_or_before_a_stall_is_kept(dogeared, model, monkeypatch):
    monkeypatch.setenv("DOGEARED_STYLE", "json")
    monkeypatch.setenv("DOGEARED_MODEL_TIMEOUT", "1")
    model.will('Let me look.\n```json\n[{"list_books": {}}]\n```', Say("It is", stall=True))
    run = await dogeared.ask("What is on my shelf?")
    assert run.done.answer == "Let me look.\n\nIt is" and run.done.error
