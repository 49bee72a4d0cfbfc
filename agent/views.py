"""What a result looks like, as data. Every string is shown as plain text."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field

from agent.data import Data


class _View(Data):
    model_config = ConfigDict(extra="forbid")


class Form(_View):
    """A button that runs a tool with `arguments`, after asking for any `fields`.

    Fields are drawn from the tool's schema, and start with their value in `arguments`.
    """

    kind: Literal["form"] = "form"
    label: str
    tool: str
    arguments: dict[str, Any] = {}
    fields: list[str] = []
    folded: bool = False  # the fields appear in a dialog, once the label is pressed
    submit: str = ""  # the label of a folded form's own button, if it differs


class Card(_View):
    """One thing, such as a book. Cards that follow each other are laid out as a grid."""

    kind: Literal["card"] = "card"
    title: str
    subtitle: str = ""
    text: str = ""
    facts: dict[str, str] = {}
    image: str = ""  # a public address; the server fetches it, so the browser contacts nobody
    link: str = ""
    credit: str = ""
    actions: list[Form] = []


class Table(_View):
    kind: Literal["table"] = "table"
    columns: list[str]
    rows: list[list[str]]
    caption: str = ""


class Chart(_View):
    """A bar for each label."""

    kind: Literal["chart"] = "chart"
    title: str
    bars: dict[str, float]


class Image(_View):
    kind: Literal["image"] = "image"
    file: str  # from Context.save_file
    name: str
    alt: str


class Download(_View):
    kind: Literal["download"] = "download"
    file: str  # from Context.save_file
    name: str


class Code(_View):
    kind: Literal["code"] = "code"
    code: str
    output: str


class Text(_View):
    kind: Literal["text"] = "text"
    text: str


View = Annotated[
    Form | Card | Table | Chart | Image | Download | Code | Text, Field(discriminator="kind")
]
