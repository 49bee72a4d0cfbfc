import pytest
import yaml

from agent.errors import Problem
from agent.settings import ROOT


@pytest.fixture
def edit(monkeypatch, tmp_path):
    def edit(place, value):
        """Set one key of a copy of prompts.yaml, or with None delete it."""
        whole = section = yaml.safe_load((ROOT / "prompts.yaml").read_bytes())
        *parents, key = place.split(".")
        for parent in parents:
            section = section[parent]
        section[key] = value
        if value is None:
            del section[key]
        (file := tmp_path / "mine.yaml").write_text(yaml.safe_dump(whole))
        monkeypatch.setenv("DOGEARED_PROMPTS", str(file))

    return edit


def test_the_shipped_examples_are_valid_calls_of_real_tools(dogeared):
    prompts, toolbox = dogeared.runtime.prompts, dogeared.runtime.toolbox
    assert list(prompts.wrong_examples(toolbox)) == []
    assert set(prompts.tools) - set(toolbox.tools) == {"reply"}


def test_a_wrong_example_is_found(edit, dogeared):
    edit("tools.add_book.examples", [{"user": "Add Emma", "arguments": {"name": "Emma"}}])
    [fault] = dogeared.runtime.prompts.wrong_examples(dogeared.runtime.toolbox)
    assert "Add Emma" in fault and "title" in fault


@pytest.mark.parametrize(
    ("place", "value", "complaint"),
    [
        ("texts.summarise", None, "texts.summarise is missing"),
        ("texts.system", "{{ instrucions }}", "texts.system uses an unknown variable, instrucions"),
        ("texts.system", "{% if %}", "texts.system is not a valid template"),
        ("tools.list_books.note", "{{ shelv }}", "list_books.note uses an unknown variable"),
        ("assistants.assistant", None, "assistants.assistant is missing"),
        ("assistants.chat.tools", ["web_serch"], "unknown tool, web_serch"),
        ("assistants.chat.instruction", "Hi", "assistants.chat.instruction"),
    ],
)
def test_a_mistake_is_named_at_start(edit, dogeared, place, value, complaint):
    edit(place, value)
    with pytest.raises(Problem, match=rf"mine\.yaml.*{complaint}"):
        _ = dogeared.chat


async def test_an_assistant_is_added_in_the_file_alone(edit, dogeared, model):
    edit("assistants.vet", {"instructions": "You are a vet.", "tools": ["get_dog_breed"]})
    await dogeared.ask("Is {{ 7 * 7 }} old?", assistant="vet")
    assert list(model.offered()) == ["get_dog_breed"]
    assert model.prompt().startswith("You are a vet.") and "{{ 7 * 7 }}" in model.prompt()


async def test_hosted_models_pay_for_no_examples(dogeared, model):
    await dogeared.ask("Hello")
    assert "Wolf Hall" not in str(model.bodies) and "dislike_book" not in str(model.bodies)
