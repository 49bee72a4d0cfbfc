"""Dog facts and breeds, from dogapi.dog."""

import random

from agent import Context, Problem, Result, ToolSettings, in_thread, tool
from tools.dogs.facts import BUILT_IN


class DogSettings(ToolSettings):
    dog_api_url: str = "https://dogapi.dog/api/v2"


def _get(context: Context, path: str) -> list[dict]:
    from tools._http import Http

    url = context.shared(DogSettings).dog_api_url + path
    return context.shared(Http).get(url, trusted=True).json()["data"]


@tool(check={})
async def get_dog_fact(context: Context) -> Result:
    """Get a random fact about dogs."""
    try:
        fact = (await in_thread(_get, context, "/facts"))[0]["attributes"]["body"]
    except (Problem, ImportError):
        fact = f"{random.choice(BUILT_IN)} (From the built-in list: the dog service is down.)"
    return Result(fact, summary="Found a dog fact")


@tool(check={"name": "beagle"})
def get_dog_breed(context: Context, name: str) -> Result:
    """Look up a dog breed: its character, size and life span.

    Args:
        name: The breed's name.
    """
    for breed in _get(context, "/breeds"):
        if name.lower() in breed["attributes"]["name"].lower():
            return Result("{name}: {description}".format(**breed["attributes"]))
    raise Problem(f"No breed called {name} is known.")
