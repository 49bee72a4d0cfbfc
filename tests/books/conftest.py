import pytest

from tests.fakes.open_library import OpenLibrary


@pytest.fixture
def open_library(monkeypatch):
    with OpenLibrary() as server:
        monkeypatch.setenv("DOGEARED_OPEN_LIBRARY_URL", server.url)
        monkeypatch.setenv("DOGEARED_COVERS_URL", server.url)
        monkeypatch.setenv("DOGEARED_CONTACT", "owner@example.org")
        yield server


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def either_database(request, monkeypatch):
    if request.param == "postgres":
        url = request.getfixturevalue("postgres").new_database()
        monkeypatch.setenv("DOGEARED_DATABASE_URL", url)


@pytest.fixture
def listed(dogeared):
    """The shelf, as a sorted list of the fields asked for."""

    async def books(*fields, **arguments):
        found = (await dogeared.tool("list_books", limit=1000, **arguments)).data["books"]
        rows = [tuple(book[field] for field in fields) for book in found]
        return sorted((row if len(fields) > 1 else row[0] for row in rows), key=str)

    return books


@pytest.fixture
def imported(dogeared, tmp_path):
    async def run(content, name="books.csv", **arguments):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return await dogeared.tool("import_books", file=str(path), **arguments)

    return run
