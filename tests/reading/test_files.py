import csv
import io
import json
import zipfile

import docx
import pytest
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsmap
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from tools.web.reading._parsers.document import Document, Unreadable
from tools.web.reading._parsers.formats import parse


def saved(thing, *args):
    file = io.BytesIO()
    thing.save(file, *args)
    return file.getvalue()


def pdf(*pages, **options):
    canvas = Canvas(io.BytesIO(), invariant=True, **options)
    canvas.setTitle("Lamps")
    for page in pages:
        for row, line in enumerate(page.splitlines()):
            canvas.drawString(50, 800 - 14 * row, line)
        canvas.showPage()
    return canvas.getpdfdata()


def zipped(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize("before", [b"", b"\n", b"<b>Warning</b>: headers already sent. " * 50])
def test_a_pdf_is_known_by_its_content_and_keeps_its_pages(before):
    data = before + pdf("One", "", "Three")
    assert parse(data, "text/html", "https://example.org/download?id=1") == Document(
        "Lamps", "\f[Page 1]\nOne\n\n\f[Page 2]\n\n\n\f[Page 3]\nThree", "2000-01-01", 3
    )


def test_pdf_lines_become_paragraphs():
    page = "The keeper trimmed\nthe lamp of the light-\nhouse nightly.\nOil 4\n\nHe slept\nby day."
    assert parse(pdf(page)).text == (
        "\f[Page 1]\nThe keeper trimmed the lamp of the lighthouse nightly.\nOil 4\n\n"
        "He slept by day."
    )


def test_docx_keeps_headings_lists_tables_and_tracked_insertions():
    file = docx.Document()
    file.add_heading("Lamps", 2)
    file.add_paragraph("Wick", "List Bullet")
    grid = file.add_table(3, 3)
    grid.cell(0, 0).merge(grid.cell(0, 1)).text = "Kind"
    grid.cell(1, 0).merge(grid.cell(2, 0)).text = "Oil"
    for row, text in enumerate(["Hours", "10", "12"]):
        grid.cell(row, 2).text = text
    paragraph = file.add_paragraph("It burns ")
    for tag, text in (("w:del", "badly"), ("w:ins", "well")):
        change = OxmlElement(tag)
        change.append(paragraph.add_run(text).element)
        paragraph._p.append(change)
    assert parse(saved(file), name="C:\\notes\\lamps.docx") == Document(
        "lamps.docx",
        "## Lamps\n\n- Wick\n\n| Kind |  | Hours |\n| --- | --- | --- |\n"
        "| Oil |  | 10 |\n| Oil |  | 12 |\n\nIt burns well",
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: saved(Image.new("L", (9, 9)), "PDF"), "no text layer"),
        (lambda: pdf("Secret", encrypt="word"), "password"),
        (lambda: pdf("One")[:300], "damaged"),
        (lambda: saved(Image.new("L", (9, 9)), "PNG"), "binary"),
        (lambda: saved(Image.new("L", (9, 9)), "JPEG"), "binary"),
        (lambda: zipped("a.txt", "a"), "not a DOCX"),
        (lambda: saved(docx.Document())[:5000], "damaged"),
        (lambda: zipped("word/document.xml", b" " * 31_000_000), "too large"),
        (lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "Office"),
        (lambda: rb"{\rtf1\ansi Hello}", "RTF"),
        (lambda: b"[" * 100_000, "too deeply"),
        (lambda: b"a" * 10_000_001, "too large"),
        (lambda: b" \n", "no text"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(make, cause):
    with pytest.raises(Unreadable, match=cause):
        parse(make(), "text/html")


@pytest.mark.parametrize(
    ("data", "media_type", "text"),
    [
        ("Brontë’s".encode("cp1252"), "", "Brontë’s"),
        ("Brontë".encode("utf-16"), "", "Brontë"),
        ("Brontë".encode("utf-8-sig"), "", "Brontë"),
        ("Brontë".encode(), "text/plain; charset=ISO-8859-1", "Brontë"),
        ("Brontë".encode(), "text/plain; charset=nonsense", "Brontë"),
        ("Маяк".encode("cp1251"), 'text/plain; Charset="Windows-1251"', "Маяк"),
        ("<meta charset=Shift_JIS><p>灯台".encode("sjis"), "text/html; charset=utf-8", "灯台"),
        ("<p>灯台".encode() + b"\xe7", "text/html; charset=utf-8", "灯台\ufffd"),
        *(
            (f"<meta charset={label}><p>{text}".encode(codec), "text/html", text)
            for label, codec, text in [
                ("Shift_JIS", "cp932", "①髙い灯台"),
                ("EUC-JP", "euc_jis_2004", "①灯台"),
                ("ISO-2022-JP", "iso2022_jp", "灯台"),
                ("gb2312", "gb18030", "镕𠀀灯塔"),
                ("euc-kr", "cp949", "똠 등대"),
                ("latin1", "cp1252", "“5 €”"),
                ("tis-620", "cp874", "“ไทย”"),
            ]
        ),
        ("灯台".encode("sjis") + b"\x81", "text/plain; charset=sjis", "灯台\ufffd"),
        ("Un café très bon à Noël ".encode() + b"\xa9", "", "Un café très bon à Noël \ufffd"),
        (b"\x1b[32ma\r\n\r\nb\fc", "", "a\n\nb\nc"),
        (b"<html><p>Mislabelled", "application/pdf", "Mislabelled"),
        (b"Files begin with %PDF-1.7.", "", "Files begin with %PDF-1.7."),
        (b"[1] A note, not JSON", "application/json", "[1] A note, not JSON"),
        (b'{"a":1.10,"b":"\\u00e9<p>"}', "text/html", '{"a": 1.10, "b": "é<p>"}'),
    ],
)
def test_text_is_read_whatever_its_encoding_and_label(data, media_type, text):
    assert parse(data, media_type).text == text


def test_markdown_is_left_as_written():
    text = "# Lamps\n\n<div>kept</div>\n\n    indented"
    assert parse(text.encode(), name="NOTES.MD") == Document("Lamps", text)


def test_a_title_and_empty_rows_in_a_csv():
    data = b"Oil, by lamp;;\r\n;;\r\nLamp;Litres;Note;\r\n\r\nNorth;1,5;\r\nSouth;2,5;\r\n"
    assert parse(data, "text/csv").text == (
        "Oil, by lamp\n\n| Lamp | Litres | Note |\n| --- | --- | --- |\n"
        "| North | 1,5 |  |\n| South | 2,5 |  |"
    )


CELLS = st.text('ab1 ,;"\n', max_size=8)


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=6), st.sampled_from(",;\t|"))
def test_a_csv_reads_the_same_with_any_separator(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("x", "y", "z"), *rows])
    lines = parse(file.getvalue().encode(), name="a.csv").text.splitlines()
    cells = [[" ".join(cell.split()) for cell in row] for row in rows]
    assert lines[0] == "| x | y | z |"
    assert lines[2:] == [f"| {' | '.join(row)} |" for row in cells if any(row)]


WORDS = st.text('aé灯 ,:}"\\\n\f')
VALUES = st.recursive(st.integers() | WORDS, lambda v: st.lists(v) | st.dictionaries(WORDS, v))


@settings(max_examples=40)
@given(VALUES)
def test_json_keeps_its_meaning(value):
    assert json.loads(parse(json.dumps([value], separators=(",", ":")).encode()).text) == [value]


@given(st.sampled_from([b"", b"%PDF-", b"PK\x03\x04", b"<html>", b"\xff\xfe", b"{"]), st.binary())
def test_any_bytes_give_text_or_a_reason(start, rest):
    try:
        document = parse(start + rest)
    except Unreadable as error:
        assert str(error).endswith(".")
    else:
        assert document.text.strip()
        assert "\f" not in document.text


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ('TV,"55,300', 'TV | "55 | 300'),
        ('TV,55,"1,300', "TV | 55 | 1,300"),
        ('TV,"55\nwide" ,300', "TV | 55 wide | 300"),
        ('TV,55",300', 'TV | 55" | 300'),
    ],
)
@pytest.mark.parametrize("desk", ["Desk", '"Desk"'])
def test_a_stray_quote_in_a_csv_stays_in_its_row(row, cells, desk):
    text = parse(f"Item,Size,Price\n{row}\nLamp,3,20\n{desk},4,90".encode(), name="a.csv").text
    assert text.splitlines()[2:] == [f"| {cells} |", "| Lamp | 3 | 20 |", "| Desk | 4 | 90 |"]


def test_docx_headers_footers_and_comments_are_read_once():
    file = docx.Document()
    paragraph = file.add_paragraph("Pay within ")
    file.add_comment(paragraph.add_run("14 days"), "Make it 30.", author="Bo")
    for section in (file.sections[0], file.add_section()):
        section.header.is_linked_to_previous = False
        section.header.paragraphs[0].text = "Invoice 4471"
    first = file.sections[0]
    first.first_page_header.paragraphs[0].text = "Switched off"
    first.footer.paragraphs[0].text = "IBAN GB12"
    number = f"<w:fldSimple xmlns:w='{nsmap['w']}' w:instr='PAGE'><w:r><w:t>1</w:t></w:r>"
    first.footer.add_paragraph("Page ")._p.append(parse_xml(f"{number}</w:fldSimple>"))
    assert parse(saved(file)).text.split("\n\n") == [
        "Page header: Invoice 4471",
        "Pay within 14 days",
        "Page footer: IBAN GB12",
        "Comment by Bo on “14 days”: Make it 30.",
    ]
    first.different_first_page_header_footer = True
    assert "Switched off" in parse(saved(file)).text


def test_docx_formatting_that_changes_a_figure_is_kept():
    file = docx.Document()
    paragraph = file.add_paragraph("Pay ")
    paragraph.add_run("$1").font.strike = True
    paragraph.add_run("20").font.strike = True
    paragraph.add_run(" $80 for 10").font.strike = False
    paragraph.add_run("3").font.superscript = True
    paragraph.add_run(" unseen").font.hidden = True
    paragraph.add_run(" at ")
    half = "<f><fPr/><num><r><t>1</t></r></num><den><r><t>2</t></r></den></f>"
    paragraph._p.append(parse_xml(f"<oMath xmlns='{nsmap['m']}'>{half}</oMath>"))
    assert parse(saved(file)).text == "Pay ~~$120~~ $80 for 10^3 at 1/2"
