"""A breed as the service describes it, and as Dogeared shows it."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

from agent import views


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _drop_empty(cls, fields: Any) -> Any:
        """The service sends null or an empty value for what it does not know."""
        return {k: v for k, v in fields.items() if v} if isinstance(fields, dict) else fields


class Range(_Part):
    min: float | None = None
    max: float | None = None


class Origin(_Part):
    country: str = ""


class Coat(_Part):
    length: str = ""
    type: str = ""


class Traits(_Part):
    temperament: list[str] = []


class Attribution(_Part):
    author: str = ""
    license: str = ""
    source_url: str = ""


class Photo(_Part):
    url: str = ""
    medium: str = ""
    attribution: Attribution | str = ""

    @property
    def credit(self) -> str:
        if isinstance(by := self.attribution, str):
            return by
        return ", ".join(filter(None, [by.author, by.license, by.source_url]))


class Breed(_Part):
    name: str
    description: str = ""
    other_names: list[str] = []
    hypoallergenic: bool = False
    life: Range | None = None
    male_weight: Range | None = None
    female_weight: Range | None = None
    male_height: Range | None = None
    female_height: Range | None = None
    origin: Origin | None = None
    coat: Coat | None = None
    traits: Traits | None = None
    images: list[Photo] = []

    def facts(self) -> dict[str, str]:
        coat = [self.coat.length, self.coat.type] if self.coat else []
        facts = {
            "Life span": _span("years", self.life),
            "Weight": _span("kg", self.male_weight, self.female_weight),
            "Height": _span("cm", self.male_height, self.female_height),
            "Origin": self.origin.country if self.origin else "",
            "Coat": ", ".join(dict.fromkeys(filter(None, coat))),
            "Character": ", ".join(self.traits.temperament) if self.traits else "",
            "Hypoallergenic": "yes" if self.hypoallergenic else "no",
        }
        return {name: value for name, value in facts.items() if value}

    def card(self) -> views.Card:
        photo = self.images[0] if self.images else Photo()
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
