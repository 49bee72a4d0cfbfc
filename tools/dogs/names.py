"""Which breeds a typed name means."""

import re
import unicodedata
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import pairwise

from tools.dogs.breeds import Breed

# Names too far from the breed's own to be found by spelling, or that usually mean one of several.
NICKNAMES = {
    "alsatian": "german shepherd",
    "aussie": "australian shepherd",
    "berner": "bernese mountain",
    "blue heeler": "australian cattle",
    "british bulldog": "bulldog",
    "chiwawa": "chihuahua",
    "corgi": "pembroke welsh corgi",
    "doxie": "dachshund",
    "english bulldog": "bulldog",
    "english mastiff": "mastiff",
    "frenchie": "french bulldog",
    "gsd": "german shepherd",
    "husky": "siberian husky",
    "lab": "labrador retriever",
    "pom": "pomeranian",
    "poodle": "standard poodle",
    "rottie": "rottweiler",
    "sausage": "dachshund",
    "scottie": "scottish terrier",
    "sheltie": "shetland sheepdog",
    "staffy": "staffordshire bull terrier",
    "westie": "west highland white terrier",
    "wiener": "dachshund",
    "yorkie": "yorkshire terrier",
}
_FILLERS = {"a", "an", "the", "dog", "breed", "puppy", "puppie"}
_COLOURS = {"black", "blue", "brindle", "brown", "chocolate", "fawn", "red", "white", "yellow"}
_SAME = {"st": "saint", "mini": "miniature", "huskie": "husky", "staffie": "staffy"}


def matching(typed: str, breeds: list[Breed]) -> list[Breed]:
    """The breeds that fit best: none, one, or several for a name such as "terrier"."""
    words = _words(typed)
    colourless = [word for word in words if word not in _COLOURS]  # "a black lab"
    return _best(words, breeds) or (_best(colourless, breeds) if colourless != words else [])


def _best(words: list[str], breeds: list[Breed]) -> list[Breed]:
    if not words:
        return []
    own = [(_words(breed.name), breed) for breed in breeds]
    names = own + [(_words(name), breed) for breed in breeds for name in breed.other_names]
    meant = _words(NICKNAMES.get(" ".join(words), ""))
    tests: list[tuple[list[tuple[list[str], Breed]], Callable[[list[str]], bool]]] = [
        (own, lambda name: _equal(words, name)),
        (own, lambda name: _equal(meant, name)),
        (names, lambda name: _equal(words, name)),
        (own, lambda name: set(words) <= set(name)),
        (names, lambda name: len(name) == len(words) and _all_alike(words, name)),
        (names, lambda name: _alike("".join(words), "".join(name), 0.9)),
        (names, lambda name: _all_alike(words, name) or "".join(words) in _pairs(name)),
    ]
    for candidates, fits in tests:
        if found := {breed.name: breed for name, breed in candidates if name and fits(name)}:
            return list(found.values())
    return []


def nearest(typed: str, breeds: list[Breed]) -> Breed | None:
    def likeness(breed: Breed) -> float:
        return SequenceMatcher(None, typed.lower(), breed.name.lower()).ratio()

    best = max(breeds, key=likeness)
    return best if likeness(best) >= 0.6 else None


def _words(name: str) -> list[str]:
    """Without case, accents or plurals."""
    plain = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFKD", name).casefold())
    plain = re.sub(r"\b(bull|sheep) dog", r"\1dog", plain)
    words = (word.removesuffix("s") for word in re.findall(r"\w+", plain))
    return [_SAME.get(word, word) for word in words if word and word not in _FILLERS]


def _equal(words: list[str], name: list[str]) -> bool:
    return "".join(words) == "".join(name) or sorted(words) == sorted(name)


def _pairs(name: list[str]) -> list[str]:
    """People write "pitbull" for part of "American Pit Bull Terrier"."""
    return [first + second for first, second in pairwise(name)]


def _all_alike(words: list[str], name: list[str]) -> bool:
    return all(any(_alike(word, part, 0.76) for part in name) for word in words)


def _alike(one: str, other: str, ratio: float) -> bool:
    return one[0] == other[0] and SequenceMatcher(None, one, other).ratio() >= ratio
