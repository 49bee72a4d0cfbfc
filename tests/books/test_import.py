import csv
import io
import json
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest

from agent import File
from agent.visitor import Visitor
from tests.fakes.model import call
from tools.books import transfer
from tools.books.files import holds_books, rows

SAMPLES = Path(__file__).with_name("samples")
EXPECTED = json.loads((SAMPLES / "expected.json").read_bytes())
FIELDS = ("title", "author", "status", "rating", "isbn")
GOODREADS = (SAMPLES / "goodreads.csv").read_bytes()


def expected(name):
    books = [book | {"rating": book["rating"] and float(book["rating"])} for book in EXPECTED[name]]
    return sorted((tuple(book[field] for field in FIELDS) for book in books), key=str)


def workbook(**sheets):
    book, data = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, lines in sheets.items():
        sheet = book.create_sheet(name)
        for line in lines:
            sheet.append(line)
    book.save(data)
    return data.getvalue()


async def exported(dogeared, format):
    [download] = (await dogeared.tool("export_books", format=format)).views
    return dogeared.runtime.store.files.get(Visitor().id, download.file).data


@pytest.mark.parametrize("name", EXPECTED)
async def test_each_sample_imports_once_and_can_be_undone(dogeared, listed, imported, name):
    data, size = (SAMPLES / name).read_bytes(), len(EXPECTED[name])
    assert holds_books(File(f"download{Path(name).suffix}", data))
    first = await imported(data, name)
    assert first.data == {"added": size, "updated": 0, "unchanged": 0, "skipped": 0}
    assert await listed(*FIELDS) == expected(name)
    second = await imported(data, name)
    assert second.data == {"added": 0, "updated": 0, "unchanged": size, "skipped": 0}
    await dogeared.tool("undo_change")
    assert await listed("title") == []


@pytest.mark.parametrize(
    ("delimiter", "encoding"), [("\t", "utf-16"), (";", "utf-8-sig"), ("|", "cp1252")]
)
async def test_a_resaved_export_gives_the_same_books(listed, imported, delimiter, encoding):
    header, *body = csv.reader(io.StringIO(GOODREADS.decode()))
    text = io.StringIO()
    lines = [["Books"], [], [name.upper() for name in header], *body[:2], [""] * 9, *body[2:]]
    csv.writer(text, delimiter=delimiter).writerows(lines)
    await imported(text.getvalue().encode(encoding))
    assert await listed(*FIELDS) == expected("goodreads.csv")


async def test_a_workbook_gives_the_books_of_every_sheet(listed, imported):
    data = workbook(
        Friends=[["Name", "Phone"], ["Someone", 123]],
        Old=[["Log"], ["Book", "Author", "ISBN", "Finished"], [1984, "Orwell, George", 451524934]],
        New=[["Title", "Author", "Finished"], ["Emma", "Jane Austen", date(2025, 3, 4)]],
    )
    assert holds_books(File("log.xlsx", data))
    await imported(data, "log.xlsx")
    assert await listed("title", "author", "isbn", "status", "date_read") == [
        ("1984", "George Orwell", "9780451524935", None, None),
        ("Emma", "Jane Austen", None, "read", "2025-03-04"),
    ]


async def test_the_report_accounts_for_every_row(dogeared, imported):
    await dogeared.tool("add_book", title="Emma")
    text = "Title,Author,Rating\nEmma,Jane Austen,3\nDune,,4\nDUNE,,5\n,Nobody,2\nKim,,55\nkim,,\n"
    result = await imported(text)
    assert result.data == {"added": 2, "updated": 2, "unchanged": 1, "skipped": 1}
    assert "no title: row 5" in result.text and "row 6 (55)" in result.text
    assert (await imported(text)).data == {"added": 0, "updated": 0, "unchanged": 5, "skipped": 1}


async def test_a_row_of_totals_and_stray_bytes_are_no_books(listed, imported):
    result = await imported("Title,Author,Rating\nEm\0ma,Jane Austen,4e0\nTotal,,4\n```\n")
    assert result.data["skipped"] == 1 and await listed("title", "rating") == [("Emma", 4)]


def test_an_export_that_lost_its_titles_is_still_private():
    assert holds_books(File("a.csv", GOODREADS.replace(b"Title", b"")))


async def test_a_visitors_shelf_has_a_limit(dogeared, model, monkeypatch):
    monkeypatch.setattr(transfer, "MOST_BOOKS_PER_VISITOR", 5)
    await dogeared.ask("Here", visitor=Visitor("guest"), files=[File("a.csv", GOODREADS)])
    assert "at most 5 books" in model.prompt()


async def test_spaces_around_quoted_cells_do_no_harm(listed, imported):
    await imported('Title, Author\n"I, Robot" , "Asimov, Isaac" \n')
    assert await listed("title", "author") == [("I, Robot", "Isaac Asimov")]


async def test_an_ambiguous_date_is_not_guessed(listed, imported):
    text = "Title,Date Read\nEmma,03/04/2025\n"
    assert "row 2 (03/04/2025)" in (await imported(text)).text
    assert await listed("date_read") == ["2025"]
    await imported(text, dates="month-first")
    await imported(text)
    assert await listed("date_read") == ["2025-03-04"]


async def test_one_clear_date_settles_the_rest(listed, imported):
    await imported("Title,Date Read\nEmma,03/04/2025\nKim,20/09/2025\n")
    assert await listed("date_read") == ["2025-04-03", "2025-09-20"]


@pytest.mark.parametrize(
    "text", ["Title,Rating\nA,8\nB,4\nC,10\n", "Title,Rating (out of 10)\nA,8\nB,4\nC,10\n"]
)
async def test_ratings_out_of_ten_are_halved(listed, imported, text):
    await imported(text)
    assert await listed("rating") == [2, 4, 5]


async def test_a_typed_list_keeps_titles_whole(listed, imported):
    text = (
        "To read:\n1984\nNovel\n* Stand by Me\n2) Catch-22 - Heller, Joseph\n- [x] “Kim” by Kipling"
    )
    await imported(text, "list.txt")
    assert await listed("title", "author", "status") == [
        ("1984", None, "to-read"),
        ("Catch-22", "Joseph Heller", "to-read"),
        ("Kim", "Kipling", "read"),
        ("Novel", None, "to-read"),
        ("Stand by Me", None, "to-read"),
    ]


async def test_headings_give_their_status_and_are_no_books(listed, imported):
    lines = (
        "Read:|Dune by Frank Herbert|2023|Emma|Kim - DNF|Want to read (2)|1984|- Abandoned"
        "|**Currently reading**|Beloved|2022|Sula|Books I read in 2021|Circe|Gifts:|Mort|Abandoned"
    )
    result = await imported(lines.replace("|", "\n"), "list.txt")
    assert "heading, not a book: line 3, line 6, line 9" in result.text
    assert await listed("title", "status", "date_read") == [
        ("1984", "to-read", None),
        ("Abandoned", "to-read", None),
        ("Beloved", "reading", None),
        ("Circe", "read", "2021"),
        ("Dune", "read", None),
        ("Emma", "read", "2023"),
        ("Kim", "abandoned", None),
        ("Mort", None, None),
        ("Sula", None, None),
    ]


@pytest.mark.parametrize(
    "text",
    ["TBR\nFiction:\nEmma\nPoetry:\nOdes", "# To read\nEmma\n## Poetry\nOdes\n# Lent\nKim"],
)
async def test_a_subheading_keeps_the_status(listed, imported, text):
    await imported(text, "list.txt")
    assert await listed("title", status="to-read") == ["Emma", "Odes"]


@pytest.mark.parametrize(
    ("column", "cell"),
    [("Volume", "{}"), ("Series Index", "{}.0"), ("Vol.", "Vol. {}"), ("Series", "Saga #{}")],
)
async def test_volumes_are_different_books(listed, imported, column, cell):
    text = f"Title,{column},Rating\nSaga,{cell.format(1)},5\nSaga,{cell.format(2)},3\n"
    assert (await imported(text)).data["added"] == 2
    assert await listed("series_number", "rating") == [("1", 5), ("2", 3)]


async def test_calibres_number_for_a_book_in_no_series_is_dropped(listed, imported):
    await imported((SAMPLES / "calibre.csv").read_bytes())
    assert await listed("series_number") == [None, None]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("author", ["Jane Austen", "Austen"])
async def test_the_latest_reading_wins(listed, imported, step, author):
    lines = [f"Emma,{author},5,2024-01-01", "Emma,Jane Austen,2,2015-01-01", "Emma,Jane Austen,1,"]
    text = "\n".join(["Title,Author,Rating,Date Read", *lines[::step]])
    await imported(text)
    assert (await imported(text)).data["unchanged"] == 3
    assert await listed("rating", "date_read") == [(5, "2024-01-01")]


@pytest.mark.parametrize(
    ("column", "cell"), [("Started", "01/01/2024"), ("Status", "read"), ("Read", "yes")]
)
async def test_a_finished_column_holds_dates_like_any_other(listed, imported, column, cell):
    await imported(f"Title,{column},Finished\nA,{cell},25/03/2024\nB,{cell},05/04/2024\n")
    assert await listed("status", "date_read") == [("read", "2024-03-25"), ("read", "2024-04-05")]


async def test_the_report_names_what_was_guessed(imported):
    data = workbook(Books=[["Title", "Author"], [date(1963, 11, 22), "Stephen King"]])
    assert "into a date or a time: row 2 (1963-11-22)" in (await imported(data, "a.xlsx")).text
    typed = await imported("Emma\nRebecca (Daphne du Maurier)", "a.txt")
    assert "read as the author: line 2" in typed.text


def bomb():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 2**23)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "no books"),
        ("a.csv", "Author,Rating\nAusten,3\n", "no title column"),
        ("a.csv", 'Title,Author\nEmma,Austen\n"Kim,Kipling\nDune,Herbert\n', "Row 3"),
        ("a.csv", "Title,Author\nEmma,Austen\nI, Robot,Asimov\n", "Row 3 has more cells"),
        ("a.csv", f"Title,Author\nEmma,Austen\n{'x' * 2000},Kipling\n", "row 3"),
        ("a.json", '[{"title": "Emma"}, {"title"', "not valid JSON"),
        ("a.json", "[" * 100_000, "not valid JSON"),
        ("a.json", '{"dogeared_shelf": 1, "books": [{"title": "A"}, {"rating": 9}]}', "entry 2"),
        ("a.txt", "Emma\n" + "Some prose. " * 50, "Line 2"),
        ("a.pdf", b"%PDF-1.7", "not CSV"),
        ("a.xlsx", b"PK\x03\x04xl/workbook", "damaged"),
        ("a.xlsx", bomb(), "unpacks to 8 MB"),
    ],
    ids=lambda value: str(value)[:20],
)
async def test_a_bad_file_is_refused_whole(listed, imported, name, content, cause):
    result = await imported(content, name)
    assert not result.ok and cause in result.text
    assert await listed("title") == []


async def test_too_many_rows_are_refused(imported, monkeypatch):
    monkeypatch.setattr(rows, "MOST_ROWS", 2)
    assert "over 2 rows" in (await imported("Title\nA\nB\nC\n")).text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("staff.csv", "Name,Title,Email\nA,Engineer,a@example.org\n"),
        ("films.csv", "Title,Director,Rating\nAlien,Ridley Scott,5\n"),
        ("papers.csv", "Title,Author,Journal\nOn Numbers,Turing,Proceedings\n"),
        ("tasks.csv", "Title,Status\nMend the roof,done\n"),
        ("package.json", '{"name": "app", "title": "App", "author": "Someone"}'),
        ("rota.txt", "Monday - Jane Austen\nTuesday - George Eliot\n"),
        ("essay.txt", "Emma was written by Jane Austen.\nIt is long.\nIt is good.\n"),
        ("picture.bin", "\0\1\2"),
    ],
)
def test_other_attachments_are_left_to_be_read(name, text):
    assert not holds_books(File(name, text.encode()))


async def test_an_attached_export_is_imported_and_its_notes_reach_no_model(dogeared, model, listed):
    model.will(
        call("read_attachment", file="export.csv"),
        call("list_books"),
        call("list_books", query="neighbour"),
        "Imported.",
    )
    await dogeared.ask("Here you are", files=[File("export.csv", GOODREADS)])
    assert len(await listed("title")) == 6 and "6 added" in model.prompt()
    sent = json.dumps(model.bodies)
    assert "lent to" not in sent and "Would reread" not in sent
    assert 'no books matching "neighbour"' in model.prompt()


async def test_a_model_cannot_name_a_path(dogeared, model, listed):
    model.will(call("import_books", file=str(SAMPLES / "goodreads.csv")), "Sorry.")
    await dogeared.ask("Import it")
    assert "is attached" in model.prompt() and await listed("title") == []


async def test_json_imports_back_whole(either_database, dogeared, imported, listed):
    await imported(GOODREADS)
    await dogeared.tool("update_reading_level", reading_level="advanced")
    await dogeared.tool("remove_book", title="Twilight", disliked=True)
    await dogeared.tool("remove_book", title="Jane Eyre", disliked=True)
    backup = await exported(dogeared, "json")
    assert all(word in backup for word in (b"advanced", b"Twilight", b"lent to a neighbour"))
    for _ in range(4):
        await dogeared.tool("undo_change")
    assert not (await dogeared.tool("export_books", format="json")).ok

    assert holds_books(File("a.json", backup))
    await imported(backup, "a.json")
    assert await exported(dogeared, "json") == backup
    await dogeared.tool("undo_change")
    assert not (await dogeared.tool("export_books", format="json")).ok


async def test_csv_cells_stay_text_and_import_back(dogeared, imported):
    for name in ("goodreads.csv", "storygraph.csv"):
        await imported((SAMPLES / name).read_bytes())
    for title in ("=1+1", "'=quoted", "@home", "-30-", "'Salem's Lot"):
        await dogeared.tool("edit_book", title=title, author="+Plato & Aristotle", notes="=A1")
    before, data = await exported(dogeared, "json"), await exported(dogeared, "csv")
    table = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    cells = [cell for row in table for name, cell in row.items() if name != "ISBN13"]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
    omens = next(row for row in table if row["Title"] == "Good Omens")
    assert (omens["Author"], omens["My Rating"]) == ("Terry Pratchett", "4")

    while (await dogeared.tool("undo_change")).ok:
        pass
    await imported(data)
    assert await exported(dogeared, "json") == before


def test_the_terminal_imports_a_path_and_saves_an_export(cli, tmp_path):
    path = json.dumps({"file": str(SAMPLES / "calibre.csv")})
    assert "2 added" in cli("tool", "import_books", path).stdout
    cli("tool", "export_books")
    [saved] = tmp_path.glob("dogeared-shelf-*.csv")
    assert "こころ" in saved.read_text("utf-8")
