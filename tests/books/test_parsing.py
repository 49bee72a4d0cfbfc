from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent import File, Problem
from tools.books import names, values
from tools.books.book import Book
from tools.books.files import dates, goodreads, holds_books, read_books
from tools.books.merging import plan


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Le Guin, Ursula K.", "Ursula K. Le Guin"),
        ("García Márquez, Gabriel", "Gabriel García Márquez"),
        ("Doyle, Arthur Conan", "Arthur Conan Doyle"),
        ("Vonnegut, Kurt, Jr.", "Kurt Vonnegut, Jr."),
        ("Martin Luther King, Jr.", "Martin Luther King, Jr."),
        ("Terry Pratchett, Neil Gaiman", "Terry Pratchett, Neil Gaiman"),
        ("John Tiffany, J. K. Rowling", "John Tiffany, J. K. Rowling"),
        ("Marx, Karl & Engels, Friedrich", "Karl Marx, Friedrich Engels"),
    ],
)
def test_authors_read_first_name_first(written, read):
    assert names.authors(written) == read


@pytest.mark.parametrize(
    ("written", "stars"),
    [
        ("4,5", 4.5),
        ("★★★½", 3.5),
        ("★★☆☆☆", 2),
        ("8/10", 4),
        ("Five stars", 5),
        ("0.0", None),
        ("４．５", 4.5),
    ],
)
def test_ratings(written, stars):
    assert values.rating(written) == stars


@pytest.mark.parametrize(
    "written", ["0-441-17271-7", "441172717", "9780441172719.0", "[0441172717]"]
)
def test_isbns(written):
    assert values.isbn(written) == "9780441172719"


@pytest.mark.parametrize("written", ["9.78044E+12", "9780441172710", "B00EXAMPLE", "0000000000"])
def test_a_damaged_isbn_is_not_kept(written):
    assert values.isbn(written) == ""


@given(
    st.dates(date(1970, 1, 1), date(2059, 1, 1)),
    st.sampled_from(["%Y/%m/%d", "%Y%m%d", "%d.%m.%Y", "%d/%m/%y 0:00", "%B %d, %Y", "%d-%b-%Y"]),
)
def test_dates(day, spelling):
    assert dates.read_date(day.strftime(spelling), day_first=True) == day.isoformat()


def test_a_date_gains_no_parts_that_it_lacks():
    assert dates.read_date("March 2024", None) == "2024-03"
    with pytest.raises(ValueError, match="no year"):
        dates.read_date("3 March", None)


BUTLER = {"title": "Kindred", "author": "Octavia Butler"}


@pytest.mark.parametrize(
    ("line", "fields"),
    [
        ("Kindred by Octavia Butler - 5 stars", BUTLER | {"rating": 5}),
        ("Kindred - Octavia Butler 4.5/5", BUTLER | {"rating": 4.5}),
        ("Kindred by Octavia Butler (8/10), DNF", BUTLER | {"rating": 4, "status": "abandoned"}),
        ("Kindred (Octavia Butler) ★★★", BUTLER | {"rating": 3}),
        ("Kindred by Octavia Butler - from Mum", BUTLER | {"notes": "from Mum"}),
        ("Kindred - Octavia Butler - 1979 - 4 stars", BUTLER | {"notes": "1979", "rating": 4}),
        ("Kindred by Octavia Butler (1979)", BUTLER | {"notes": "1979"}),
        ("Kindred by Octavia Butler, 1979; loved it", BUTLER | {"notes": "1979, loved it"}),
        ("Kindred by Octavia Butler (audio, 4 stars)", BUTLER | {"notes": "audio", "rating": 4}),
        ("Kindred by Octavia Butler, lent by Ann Lee", BUTLER | {"notes": "lent by Ann Lee"}),
        (
            "Kindred by Octavia Butler, finished March 2024",
            BUTLER | {"status": "read", "date_read": "2024-03"},
        ),
        (
            "Kindred (Octavia Butler), started on May 3, 2024",
            BUTLER | {"status": "reading", "date_started": "2024-05-03"},
        ),
        (
            "Kindred by Octavia Butler - gave up in 2020",
            BUTLER | {"status": "abandoned", "notes": "gave up in 2020"},
        ),
        (
            "Kindred by Octavia Butler (Tales, #2)",
            BUTLER | {"series": "Tales", "series_number": "2"},
        ),
        ("Currently reading: Kindred by Octavia Butler", BUTLER | {"status": "reading"}),
        ("Kindred - 1979", {"title": "Kindred", "notes": "1979"}),
        (
            "Odes by Ann Lee, Bo Li (1990)",
            {"title": "Odes", "author": "Ann Lee, Bo Li", "notes": "1990"},
        ),
        ("Odes - Two (1990) by Ann Lee", {"title": "Odes - Two (1990)", "author": "Ann Lee"}),
        ("Kindred - five stars", {"title": "Kindred", "rating": 5}),
        ("Rebecca (Daphne du Maurier)", {"title": "Rebecca", "author": "Daphne du Maurier"}),
        ("Alive by Piers Paul Read", {"title": "Alive", "author": "Piers Paul Read"}),
        ("Dune - Part One by herbert", {"title": "Dune - Part One", "author": "herbert"}),
        ("Odes by Two Men - Ann Lee", {"title": "Odes by Two Men", "author": "Ann Lee"}),
        ("Mort (Disc World, #4)", {"title": "Mort", "series": "Disc World", "series_number": "4"}),
        *(
            (title, {"title": title})
            for title in (
                "Under Five Stars",
                "2666",
                "Class of 2020",
                "Unfinished: A Memoir",
                "Mort (Discworld)",
                "Emma (Penguin Classics)",
                "Northern Lights (His Dark Materials)",
                "Percy Jackson and the Sea (Percy Jackson)",
            )
        ),
    ],
)
def test_a_typed_line(line, fields):
    assert read_books(File("a.txt", line.encode()), None).books == [Book(**fields)]


CELLS = st.text(max_size=12) | st.text('0123456789/-.,:"\n★½ eE#(X)', max_size=14)


@settings(max_examples=200)
@given(
    st.sampled_from(["", "Title,Author,Rating,ISBN,Date Read,Read,Volume\n", '[{"title": "']),
    st.lists(CELLS, max_size=7),
    st.binary(max_size=4),
)
def test_any_file_is_read_or_refused(start, cells, end):
    file = File("books.txt", (start + ",".join(cells)).encode() + end)
    assert holds_books(file) in (True, False)
    with suppress(Problem):
        assert all(book.title for book in read_books(file, None).books)


@given(st.text("ab1 ,;\"'=+-@\té", min_size=1).filter(str.strip), st.text("ab,\"\n='"))
def test_csv_keeps_any_title_and_note(title, notes):
    book = Book.of(title, notes=notes.strip(), status="read")
    assert read_books(File("a.csv", goodreads.write([book])), None).books == [book]


@pytest.mark.parametrize(("series", "number"), [("Foo", "II"), ("", "2a"), ("Foo (UK)", "0")])
def test_csv_keeps_any_series(series, number):
    book = Book(title="Saga", series=series, series_number=number)
    assert read_books(File("a.csv", goodreads.write([book])), None).books == [book]


def test_a_failed_formula_is_no_author_or_number():
    file = File("a.csv", b"Title,Author,Volume\nKim,#N/A,#REF!\n")
    assert read_books(file, None).books == [Book(title="Kim")]


ALIKE = st.builds(
    Book.of,
    st.sampled_from(
        ["Poems", "Poems by Brontë", "POEMS", "Poems (Works, #1)", "Poems (Works, #2)"]
    ),
    st.sampled_from(["", "Brontë", "E. Bronte", "Emily Brontë", "Anne Brontë", "John Keats"]),
    rating=st.sampled_from([None, 1, 5]),
)


@settings(max_examples=300)
@given(st.lists(ALIKE, max_size=6))
def test_a_second_import_adds_nothing_however_alike_the_rows(books):
    shelf, counts = plan({}, books)
    assert sum(counts.values()) == len(books) and counts["added"] == len(shelf)
    assert plan(shelf, books)[1]["added"] == 0
