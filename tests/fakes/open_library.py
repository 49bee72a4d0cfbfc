"""Open Library's search and covers, as its documentation describes them."""

import io
import re

from tests.fakes.http import Response, Server


def work(number, title, author, year, pages, subjects, rating=4.0):
    return {
        "key": f"/works/OL{number}W",
        "title": title,
        "author_name": [author],
        "first_publish_year": year,
        "cover_i": 1000 + number,
        "number_of_pages_median": pages,
        "subject": subjects.split(", "),
        "ratings_average": rating,
        "ratings_count": 50,
    }


# The numbers and ratings are made up.
WORKS = [
    work(1, "Dune", "Frank Herbert", 1965, 600, "Fiction, Ecology, Science fiction, Deserts"),
    work(2, "Foundation", "Isaac Asimov", 1951, 240, "Fiction, Science fiction, Empires"),
    work(3, "Hyperion", "Dan Simmons", 1989, 490, "Fiction, Science fiction, Pilgrims"),
    work(4, "Red Mars", "Kim Stanley Robinson", 1992, 570, "Science fiction, Ecology, Deserts"),
    work(5, "Moby Dick; or, The Whale", "Herman Melville", 1851, 630, "Sea stories, Whaling"),
    work(6, "The Old Man and the Sea", "Ernest Hemingway", 1952, 120, "Sea stories, Fishers"),
    work(
        7, "Treasure Island", "Robert Louis Stevenson", 1883, 240, "Sea stories, Juvenile fiction"
    ),
    work(8, "Lord Jim", "Joseph Conrad", 1900, 380, "Sea stories, Classic literature"),
    work(9, "Middlemarch", "George Eliot", 1871, 850, "Fiction, Classic literature"),
    work(10, "Jane Eyre", "Charlotte Brontë", 1847, 500, "Classic literature, Love stories"),
    work(11, "Dubliners", "James Joyce", 1914, 200, "Fiction, Short stories"),
    work(12, "It", "Stephen King", 1986, 1100, "Fiction, Horror"),
]
_FIELDS = {"title": "title", "author": "author_name", "subject": "subject"}


class OpenLibrary(Server):
    """Serves DOGEARED_OPEN_LIBRARY_URL and DOGEARED_COVERS_URL. `failure` replaces every reply."""

    def __init__(self):
        super().__init__()
        self.works = list(WORKS)
        self.failure = None

    @property
    def queries(self):
        return [request.query["q"] for request in self.requests if "q" in request.query]

    def handle(self, request):
        if self.failure:
            return self.failure
        if request.path.startswith("/b/"):
            return self._cover()
        if request.path != "/search.json":
            return Response("Not found", 404)
        query = request.query.get("q", "")
        if len(query) < 3:
            return Response({"detail": "Query too short, must be at least 3 characters"}, 422)
        found = [work for work in self.works if _matches(work, query)]
        fields = request.query.get("fields", "key,title,author_name").split(",")
        docs = [{name: work[name] for name in fields if name in work} for work in found]
        return {"numFound": len(found), "docs": docs[: int(request.query.get("limit", 100))]}

    def _cover(self):
        from PIL import Image

        picture = io.BytesIO()
        Image.new("RGB", (180, 270), "teal").save(picture, "JPEG")
        return Response(picture.getvalue(), headers={"Content-Type": "image/jpeg"})


def _matches(work, query):
    for field, phrase, word in re.findall(r'(\w+):"([^"]*)"|(\S+)', query):
        names = [_FIELDS[field]] if field else _FIELDS.values()
        text = " ".join(str(work.get(name, "")) for name in names).lower()
        if not re.search(rf"\b{re.escape(phrase or word)}\b", text):
            return False
    return True
