"""dogapi.dog's version 2, as its source code defines it."""

from itertools import cycle, islice

from tests.fakes.http import Response, Server

NAMES = [
    *("American Pit Bull Terrier", "Beagle", "Bichon Frisé", "Border Collie", "Border Terrier"),
    *("Bull Terrier", "Bulldog", "Cardigan Welsh Corgi", "Chihuahua", "Collie", "Dachshund"),
    *("French Bulldog", "German Shepherd Dog", "Golden Retriever", "Irish Setter"),
    *("Labrador Retriever", "Pembroke Welsh Corgi", "Poodle (Miniature)", "Poodle (Standard)"),
    *("Pug", "Rottweiler", "Saint Bernard", "Shih Tzu", "Siberian Husky", "Yorkshire Terrier"),
]
BEAGLE = {
    "description": "A small scent hound that hunts in packs.",
    "male_height": {"min": 36, "max": 41},
    "female_height": {"min": 33, "max": 38},
    "origin": {"country": "England", "era": "1830s"},
    "coat": {"type": "smooth", "length": "short", "colors": ["tricolour"]},
    "traits": {"energy": 4, "temperament": ["merry", "curious"]},
    "other_names": ["English Beagle"],
    "images": [
        {
            "url": "https://images.example/beagle.jpg",
            "medium": "https://images.example/beagle-600.webp",
            "attribution": {
                "author": "Example Kennels",
                "license": "CC BY-SA 4.0",
                "license_url": None,
                "source": "wikimedia_commons",
                "source_url": "https://commons.example/Beagle",
            },
        }
    ],
}


def breed(name):
    return {
        "name": name,
        "description": f"The {name} is a dog.",
        "hypoallergenic": False,
        "life": {"min": 12, "max": 15},
        "male_weight": {"min": 10, "max": 11.5},
        "female_weight": {"min": 9, "max": 10},
        "male_height": {},
        "female_height": {"min": None, "max": None},
        "origin": {},
        "coat": None,
        "traits": {},
        "other_names": ["Teckel"] if name == "Dachshund" else [],
        "images": [],
    } | (BEAGLE if name == "Beagle" else {})


class DogApi(Server):
    """Set `fault` to a function of the request to answer in its place."""

    def __init__(self):
        super().__init__()
        self.facts = [f"Dog fact number {n}." for n in range(1, 5)]
        self.breeds = [breed(name) for name in NAMES]
        self.largest_page = 1000
        self.fault = None

    def handle(self, request):
        if self.fault:
            return self.fault(request)
        if request.path == "/facts":
            # The real order is random. The same order each time is the worst case for repeats.
            limit = min(max(int(request.query.get("limit", 1)), 1), 5)
            facts = islice(cycle(self.facts), limit)
            return {"data": _rows("fact", ({"body": fact} for fact in facts))}
        if request.path == "/breeds":
            size = min(int(request.query.get("page[size]", 1000)), self.largest_page)
            number = int(request.query.get("page[number]", 1))
            pagination = {"current": number, "records": len(self.breeds)}
            if number * size < len(self.breeds):
                pagination["next"] = number + 1
            page = self.breeds[(number - 1) * size : number * size]
            return {"data": _rows("breed", page), "meta": {"pagination": pagination}}
        return Response(status=404)


def _rows(kind, items):
    return [{"id": str(n), "type": kind, "attributes": item} for n, item in enumerate(items)]
