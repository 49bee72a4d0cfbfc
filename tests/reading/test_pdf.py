import io

import pytest
from PIL import Image
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph

from tools.web.reading._parsers.document import NO_TEXT_LAYER
from tools.web.reading._parsers.formats import parse


@pytest.fixture
def canvas():
    return Canvas(io.BytesIO())


def pages(canvas):
    text = parse(canvas.getpdfdata()).text
    return [page.partition("\n")[2].strip() for page in text.split("\f")[1:]]


def draw(canvas, markup):
    paragraph = Paragraph(markup, getSampleStyleSheet()["Normal"])
    paragraph.wrapOn(canvas, 400, 400)
    paragraph.drawOn(canvas, 50, 400)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("It held 10<sup>6</sup> cells.", "It held 10^6 cells."),
        ("Staff rose to 250<sup>3</sup>", "Staff rose to 250^3"),
        ("In 2020.<sup>12</sup> Then 10<sup>-6</sup>, or so", "In 2020.^12 Then 10^-6, or so"),
        ("At 3×10<sup>8</sup>m/s on 50 m<sup>2</sup>.", "At 3×10^8m/s on 50 m^2."),
        ("<sup>4</sup>2020 figures", "4 2020 figures"),
        ("Take 1<sup>1</sup>/<sub>2</sub> cups", "Take 1 1/2 cups"),
        ("H<sub>2</sub>O in 101<sub>2</sub> jars", "H2O in 101_2 jars"),
        ("On the 21<sup>st</sup> came <b>12</b>34", "On the 21st came 1234"),
    ],
)
def test_a_raised_or_lowered_figure_stays_apart(canvas, markup, text):
    draw(canvas, markup)
    assert pages(canvas) == [text]


def test_turned_text_is_not_taken_for_raised_text(canvas):
    canvas.translate(500, 0)
    canvas.rotate(90)
    draw(canvas, "Of <b>12</b>34 cells, 10<sup>2</sup> died.")
    assert pages(canvas)[0].split() == ["Of", "1234", "cells,", "10^2", "died."]


def test_filled_fields_are_read_beside_their_labels(canvas):
    form = canvas.acroForm
    for x, y, label in [(50, 700, "Name:"), (300, 700, "Age"), (50, 680, "Fax"), (50, 660, "Pets")]:
        canvas.drawString(x, y, label)
    for x, y, value in [(100, 696, "Zoë Doe"), (340, 697, "42"), (100, 676, "")]:
        form.textfield(value, name=f"f{x}{y}", x=x, y=y, height=16)
    for x, label in [(100, "Yes"), (200, "No")]:
        form.radio(name="pets", value=label, selected=label == "No", x=x, y=657, size=14)
        canvas.drawString(x + 20, 660, label)
    form.choice(name="c", tooltip="Country", value="fr", options=[("France", "fr")], y=500)
    form.textfield("Unseen", name="h", x=50, y=400, annotationFlags="hidden")
    canvas.freeTextAnnotation("Paid in full", "/Helv 9 Tf", Rect=(50, 300, 200, 320))
    canvas.showPage()
    assert pages(canvas)[0].partition("Filled in on this page:\n")[2].splitlines() == [
        "Name: [Zoë Doe] Age [42]",
        "Pets [ ] Yes [x] No",
        "Country: [France]",
        "[Paid in full]",
    ]


def test_scanned_pages_say_so_unlike_blank_ones_and_covers(canvas):
    for text, side in [("Cover", 50), ("", 590), ("", 0), ("Exhibit 4", 590)]:
        canvas.drawString(50, 800, text)
        if side:
            canvas.drawInlineImage(Image.new("L", (9, 9)), 0, 0, side, side)
        canvas.showPage()
    assert pages(canvas) == ["Cover", NO_TEXT_LAYER, "", f"Exhibit 4\n\n{NO_TEXT_LAYER}"]
