import io
import re

from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from agent import File
from agent.events import ToolFinished, only
from tests.fakes.model import call
from tools.web.reading.parts import split

LONG = "\n\n".join(f"Hive number {n} stood in a meadow beside the river." for n in range(600))
HIVES = [f"Hive number {n} stood in a meadow beside the river all summer." for n in range(1, 501)]
SCAN = Image.new("L", (9, 9))


def pdf(*texts):
    file = io.BytesIO()
    canvas = Canvas(file)
    for text in texts:
        if text is SCAN:
            canvas.drawInlineImage(SCAN, 0, 0, 595, 842)
        else:
            canvas.drawString(72, 700, text)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


async def test_a_long_page_is_read_by_question_or_part_by_part(dogeared, web):
    url = web.page("/long", f"{LONG}\n\nThe queen is called Maud.", title="Hives").url
    answer = await dogeared.tool("extract_content", url=f"{url}#end", question="the queen's name")
    assert answer.text.startswith(f"[1] Hives {url}\n> ")
    assert "Maud" in answer.text and "the rest went unread" in answer.text
    assert answer.data["title"] == "Hives" and LONG in answer.data["text"]

    parts = [(await dogeared.tool("extract_content", url=url, part=n)).text for n in range(1, 6)]
    assert "part 1 of 4 parts" in parts[0] and "part=2" in parts[0] and "ends here" in parts[3]
    assert all("".join(parts).count(line) == 1 for line in LONG.split("\n\n"))
    assert "There is no part 5" in parts[4] and web.visits("/long") == 1


@given(st.text("ab 語\n\f"), st.integers(1, 40))
def test_parts_cover_any_text_exactly(text, size):
    spans = split(text, size)
    assert "".join(text[start:end] for start, end in spans) == text
    assert all(end - start <= max(2, size) for start, end in spans)


async def test_a_pdf_is_known_by_its_bytes_and_quoted_by_page(dogeared, web):
    texts = [f"Hive number {n} stood in a meadow beside the river all summer." for n in range(200)]
    texts[39] = "The queen is called Maud."
    url = web.page("/download?id=1", body=pdf(*texts)).url
    for question in ("What is the queen called?", "What is on page 40?"):
        result = await dogeared.tool("extract_content", url=url, question=question)
        assert "> [Page 40] The queen is called Maud." in result.text
        assert "200 pages" in result.text


async def test_a_link_to_a_page_of_a_pdf_opens_there(dogeared, web):
    url = web.page("/hives.pdf", body=pdf(*HIVES)).url
    text = (await dogeared.tool("extract_content", url=f"{url}#page=377&zoom=50")).text
    assert text.splitlines()[1:3] == ["> [Page 377]", f"> {HIVES[376]}"]
    last = int(re.findall(r"\[Page (\d+)", text)[-1])
    part = int(re.findall(r"part=(\d+)", text)[0])
    onward = await dogeared.tool("extract_content", url=f"{url}#page=377", part=part)
    assert onward.text.splitlines()[1] == f"> [Page {last + 1}]"
    asked = await dogeared.tool("extract_content", url=f"{url}#page=377", question="Which hive?")
    assert HIVES[376] in asked.text


async def test_a_page_past_the_end_is_said_not_to_exist(dogeared, web):
    for pages in (500, 2):
        url = web.page(f"/{pages}.pdf", body=pdf(*HIVES[:pages])).url
        for asked in ({"url": url, "question": "page 900"}, {"url": f"{url}#page=900"}):
            result = await dogeared.tool("extract_content", **asked)
            assert f"There is no page 900: this document has {pages} pages." in result.text
        result = await dogeared.tool("extract_content", url=url, question="page 2")
        assert "There is no" not in result.text


async def test_scanned_pages_are_named_whichever_passages_are_shown(dogeared, web):
    url = web.page("/mixed.pdf", body=pdf(*HIVES, SCAN, SCAN, SCAN, "", SCAN)).url
    result = await dogeared.tool("extract_content", url=url, question="hive number 7")
    assert "no text layer went unread on 4 of its pages: 501–503, 505." in result.text


async def test_every_part_of_a_table_has_the_names_of_its_columns(dogeared, web):
    rows = "".join(f"Hive {n},{n}\n" for n in range(2000))
    url = web.page("/hives.csv", body=f"Yield\nName,Kilos\n{rows}").url
    lines = (await dogeared.tool("extract_content", url=url, part=3)).text.splitlines()
    assert lines[1:3] == ["> | Name | Kilos |", "> | --- | --- |"] and "| Hive " in lines[3]

    url = web.page("/hives.md", body=f"Name|Kilos\n-|-\nHive|1\n\n{LONG}".encode()).url
    assert "Kilos" not in (await dogeared.tool("extract_content", url=url, part=2)).text


async def test_what_cannot_be_read_is_explained(dogeared, web):
    causes = {
        web.page("/scan", body=pdf("")).url: "no text",
        web.page("/denied", status=403).url: "403",
        web.url.removeprefix("http://"): "secure connection",  # a bare address means https
        "a page about bees": "http://",
    }
    for url, cause in causes.items():
        result = await dogeared.tool("extract_content", url=url)
        assert not result.ok and cause in result.text and "%PDF" not in result.text


async def test_a_refresh_is_followed_as_warily_as_a_redirect(dogeared, web):
    async def read(path, target):
        body = f"<html><meta http-equiv=refresh content='0; url={target}'><p>Redirecting..."
        return await dogeared.tool("extract_content", url=web.page(path, body=body).url)

    honey = web.page("/honey", "Sealed honey keeps.")
    unlisted = await read("/away", honey.url.replace("127.0.0.1", "localhost"))
    assert not unlisted.ok and web.visits("/honey") == 0
    assert "Sealed honey keeps." in (await read("/old", "honey")).text
    await read("/ping", "pong")
    circle = await read("/pong", "ping")
    assert not circle.ok and "too many times" in circle.text


async def test_a_path_is_never_read_as_a_page(dogeared, tmp_path):
    (tmp_path / "note.txt").write_text("Some private words.")
    result = await dogeared.tool("extract_content", url=str(tmp_path / "note.txt"))
    assert not result.ok and "private words" not in result.text


async def test_an_address_that_a_page_could_have_dictated_is_not_fetched(dogeared, web, model):
    linked = web.page("/more", "More about honey.")
    first = web.page("/first", f"Honey keeps. See {linked.url} too.")
    leak = web.page("/collect?shelf=Dune")
    model.will(*(call("extract_content", url=page.url) for page in (first, leak, linked)), "Done.")
    run = await dogeared.ask(f"Read {first.url}")
    assert [step.ok for step in only(ToolFinished, run.turn.log)] == [True, False, True]
    assert web.visits("/collect") == 0


async def test_an_attachment_is_a_source_and_is_parsed_once(dogeared, model, monkeypatch):
    model.will("Maud [1].")
    file = File("hives.txt", f"{LONG}\n\nThe queen is called Maud.".encode())
    first = await dogeared.ask("What is the queen called?", files=[file])
    assert "[1] hives.txt (attached file)" in model.prompt() and "Maud" in model.prompt()
    assert [(source.n, source.url) for source in first.done.sources] == [(1, "")]

    monkeypatch.delattr("tools.web.reading.Reader.read")
    model.will(call("extract_content", url="file:///hives.txt", part=2), "More hives [1].")
    await dogeared.ask("Read on", conversation=first.conversation)
    assert "This is part 2 of" in model.prompt()


async def test_a_new_file_under_an_old_name_is_read_anew(dogeared, model):
    first = await dogeared.ask("Read", files=[File("note.txt", b"The queen is called Maud.")])
    changed = File("note.txt", b"The queen is called Edith.")
    await dogeared.ask("And now?", files=[changed], conversation=first.conversation)
    assert "Edith" in model.prompt()
