"""@tool, and finding tools in folders."""

from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent import Problem, tool
from agent.toolbox import discover

DOCSTRINGS = {
    "google": "Count.\n\nArgs:\n    text: The text.",
    "numpy": "Count.\n\nParameters\n----------\ntext : str\n    The text.",
    "sphinx": "Count.\n\n:param text: The text.",
}


@pytest.mark.parametrize("style", DOCSTRINGS)
def test_any_docstring_style_describes_the_arguments(style):
    def count(text: str, unit: Literal["word", "line"] | None = None): ...

    count.__doc__ = DOCSTRINGS[style]
    made = tool(count)
    assert made.description == "Count."
    assert made.parameters["required"] == ["text"]
    assert made.parameters["properties"] == {
        "text": {"type": "string", "description": "The text."},
        "unit": {"type": "string", "enum": ["word", "line"]},
    }


def test_parameters_may_have_any_name():
    @tool
    def odd(json: str, title: str, schema: int = 1, model_name=None): ...

    assert odd.description == "Odd"
    assert odd.validate({"json": "a", "title": 1984}) == {
        "json": "a",
        "title": "1984",
        "schema": 1,
        "model_name": None,
    }


@tool
def sample(text: str, times: int = 1): ...


@given(
    st.dictionaries(
        st.sampled_from(["text", "times", "other"]),
        st.none() | st.text() | st.floats() | st.lists(st.integers()),
    )
)
def test_validation_gives_typed_arguments_or_a_problem(arguments):
    try:
        checked = sample.validate(arguments)
    except Problem as problem:
        assert "sample" in str(problem)
    else:
        assert {name: type(value) for name, value in checked.items()} == {"text": str, "times": int}


def test_a_broken_file_is_named_and_skipped(tmp_path):
    (tmp_path / "broken.py").write_text("def oops(:")
    (tmp_path / "_helper.py").write_text("WORD = 'hello'")
    (tmp_path / "twin.py").write_text("from agent import tool\n@tool\ndef add_book(): ...")
    (tmp_path / "json.py").write_text(
        "import json\nfrom agent import tool\nfrom ._helper import WORD\n"
        "@tool\ndef greet(): return json.dumps(WORD)"
    )
    toolbox = discover(tmp_path)
    assert toolbox.tools["greet"].function() == '"hello"'
    assert "title" in toolbox.tools["add_book"].parameters["properties"]
    assert ["broken.py" in toolbox.failures[0], "twin.py" in toolbox.failures[1]] == [True, True]
