"""Dog facts and breeds. docs/dogs-and-pictures.md describes them."""

import random
from hashlib import sha256

from agent import Context, Problem, Result, in_thread, tool
from tools._http import Http
from tools.dogs import names
from tools.dogs.facts import BUILT_IN
from tools.dogs.service import DogService

TRIES = 3  # the service picks at random, so it may send only facts already told
MAX_NAME_CHARS = 100
MAX_CARDS = 3
MAX_CHOICES = 12


@tool(check={})
async def get_dog_fact(context: Context) -> Result:
    """Get a random fact about dogs."""
    service, http = context.shared(DogService), context.shared(Http)
    why = "is not available"
    for _ in range(TRIES):
        facts = await service.facts(http)
        if not facts:
            break
        if fact := _tell(context, facts):
            return Result(fact, {"fact": fact, "source": "dogapi.dog"}, summary="Found a dog fact")
        why = "has nothing new"
    fact = _tell(context, random.sample(BUILT_IN, len(BUILT_IN)))
    if not fact:
        raise Problem(f"The dog service {why}, and every built-in fact has been told.")
    return Result(
        f"{fact} (From the built-in list, because the dog service {why}.)",
        {"fact": fact, "source": "built-in"},
        summary=f"Used a built-in dog fact: the service {why}",
    )


def _tell(context: Context, facts: list[str]) -> str | None:
    """Claim the first fact not yet told. It never waits, so calls made at once cannot collide."""
    told = context.memory.setdefault("dog_facts", [])
    for fact in facts:
        if (mark := sha256(fact.encode(errors="replace")).hexdigest()[:8]) not in told:
            told.append(mark)
            return fact
    return None


@tool(check={"name": "beagle"})
async def get_dog_breed(context: Context, name: str) -> Result:
    """Look up a dog breed: its character, size and life span.

    Args:
        name: The breed's name.
    """
    if not 0 < len(name.strip()) <= MAX_NAME_CHARS:
        raise Problem(f"Give a breed's name, of at most {MAX_NAME_CHARS} characters.")
    breeds = await context.shared(DogService).breeds(context.shared(Http))
    found = await in_thread(names.matching, name, breeds)
    if not found:
        near = await in_thread(names.nearest, name, breeds)
        hint = f" Did you mean the {near.name}?" if near else ""
        raise Problem(f'No dog breed called "{name}" is listed.{hint}')
    if len(found) > MAX_CARDS:
        choices = ", ".join(breed.name for breed in found[:MAX_CHOICES])
        raise Problem(f'"{name}" fits {len(found)} breeds, such as {choices}. Which is meant?')
    lines = [f'"{name}" fits {len(found)} breeds.'] if len(found) > 1 else []
    for breed in found:
        facts = " ".join(f"{label}: {value}." for label, value in breed.facts().items())
        lines.append(f"{breed.name}: {breed.description} {facts}")
    return Result(
        "\n".join(lines),
        {"breeds": [breed.model_dump(exclude={"images"}) for breed in found]},
        [breed.card() for breed in found],
        summary=f"Looked up the {' and the '.join(breed.name for breed in found)}",
    )
