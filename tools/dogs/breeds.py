"""A breed as the service describes it, and as Dogeared shows it."""

from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, field_validator, model_validator

from agent import views
from tools._fields import or_default


def _several(value: Any) -> list[Any]:
    return [item for item in (value if isinstance(value, list) else [value]) if item]


def _texts(value: Any) -> list[str]:
    return [item for item in _several(value) if isinstance(item, str)]


Texts = Annotated[list[str], BeforeValidator(_texts)]


class _Part(BaseModel):
    """Anything can be read as a part: what is missing or makes no sense is left at its default."""

    model_config = ConfigDict(defer_build=True)
    main: ClassVar[str]  # the field that a bare value stands for, as in `origin: "Germany"`

    _optional = field_validator("*", mode="wrap")(or_default)

    @model_validator(mode="before")
    @classmethod
    def _as_fields(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {cls.main: value}


class Range(_Part):
    main = "min"
    min: float | None = None
    max: float | None = None


class Origin(_Part):
    main = "country"
    country: str = ""


class Coat(_Part):
    main = "type"
    length: str = ""
    type: str = ""


class Traits(_Part):
    main = "temperament"
    temperament: Texts = []


class Attribution(_Part):
    main = "author"
    author: str = ""
    license: str = ""
    source_url: str = ""


class Photo(_Part):
    main = "url"
    url: str = ""
    medium: str = ""
    attribution: Attribution | None = None

    @property
    def credit(self) -> str:
        by = self.attribution or Attribution()
        return ", ".join(filter(None, [by.author, by.license, by.source_url]))


class Breed(_Part):
    main = "name"
    name: str = ""
    description: str = ""
    other_names: Texts = []
    hypoallergenic: bool | None = None
    life: Range | None = None
    male_weight: Range | None = None
    female_weight: Range | None = None
    male_height: Range | None = None
    female_height: Range | None = None
    origin: Origin | None = None
    coat: Coat | None = None
    traits: Traits | None = None
    images: Annotated[list[Photo], BeforeValidator(_several)] = []

    def facts(self) -> dict[str, str]:
        coat = [self.coat.length, self.coat.type] if self.coat else []
        facts = {
            "Life span": _span("years", self.life),
            "Weight": _span("kg", self.male_weight, self.female_weight),
            "Height": _span("cm", self.male_height, self.female_height),
            "Origin": self.origin.country if self.origin else "",
            "Coat": ", ".join(dict.fromkeys(filter(None, coat))),
            "Character": ", ".join(self.traits.temperament) if self.traits else "",
            "Hypoallergenic": {True: "yes", False: "no", None: ""}[self.hypoallergenic],
        }
        return {name: value for name, value in facts.items() if value}

    def card(self) -> views.Card:
        photo = next((photo for photo in self.images if photo.medium or photo.url), Photo())
        return views.Card(
            title=self.name,
            subtitle=", ".join(self.other_names[:3]),
            text=self.description,
            facts=self.facts(),
            image=photo.medium or photo.url,
            credit="Data: dogapi.dog" + (f". Photo: {photo.credit}" if photo.credit else ""),
        )


def _span(unit: str, *ranges: Range | None) -> str:
    ends = [end for each in ranges if each for end in (each.min, each.max) if end]
    if not ends:
        return ""
    return " to ".join(f"{end:g}" for end in sorted({min(ends), max(ends)})) + f" {unit}"
