"""The owner's page, in Chromium."""

import io
import json
import re
import stat
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect
from reportlab.pdfgen.canvas import Canvas

from tests.fakes.http import Response
from tests.fakes.model import Say, ScriptedModel, call
from tests.page.acts import ask, downloaded, open_view, press, send
from tests.served import Client, Served, until

pytestmark = pytest.mark.browser

PAINTER = '''
import io
from PIL import Image
from agent import Context, Result, tool, views

@tool(approval=True)
def paint(context: Context) -> Result:
    """Paint a picture."""
    data = io.BytesIO()
    Image.new("RGB", (40, 30), "red").save(data, "PNG")
    file = context.save_file("red.png", data.getvalue())
    return Result("Painted.", view=views.Image(file=file, name="red.png", alt="All red"))
'''
PHONE = {"viewport": {"width": 390, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def site(tmp_path_factory, shared_model, web):
    folder = tmp_path_factory.mktemp("site")
    (folder / "painter.py").write_text(PAINTER)
    web.page("/laptop", "The Aster has a bright screen. Its battery lasts 10 hours.", title="Aster")
    web.page("/denied", status=403, delay=0.6, snippet="Laptops reviewed.")
    web.default = list(web.pages.values())
    with Served(folder, shared_model, DOGEARED_TOOLS_DIR=folder, **web.settings) as site:
        yield site


@pytest.fixture
def page(site, visit, model):
    Client(site.url).post("data/delete")
    return visit(site.url, timezone_id="Pacific/Auckland")


def research(page, model):
    answer = (
        "Its battery lasts 10 hours [1]. Its battery lasts 20 hours [1]. See https://no.example"
    )
    suggestions = '{"questions": ["How heavy is it?"]}'
    model.will(call("web_search", queries=["aster"]), Say(answer, reasoning="Hmm."), suggestions)
    return ask(page, "How long does the Aster last?")


def test_a_researched_answer_shows_its_evidence_and_survives_a_reload(page, model, web):
    turn = research(page, model)
    expect(turn.get_by_role("button", name="How heavy is it?")).to_be_visible()
    live = turn.inner_html()
    page.reload()
    expect(turn).to_be_visible()
    assert turn.inner_html() == live

    expect(turn.locator(".steps summary").first).to_have_text(re.compile(r"Searched .*, \d+\.\d s"))
    expect(turn.locator(".sources .status")).to_have_text(["read", "snippet only"])
    turn.get_by_role("button", name="Source 1: passage found").hover()
    passage = turn.locator(".passage:popover-open")
    expect(passage).to_contain_text("Its battery lasts 10 hours.")
    assert passage.locator("a").get_attribute("href").startswith(f"{web.url}/laptop#:~:text=")
    page.keyboard.press("Escape")
    turn.get_by_role("button", name="Source 1: not found in this source").press("Enter")
    expect(passage).to_contain_text("10 hours")
    expect(turn.locator(".answer .flag")).to_have_count(1)
    expect(turn.locator(".answer a[href*='no.example']")).to_have_count(0)


def test_today_is_the_browsers(page, model):
    ask(page, "What day is it?")
    assert f"{datetime.now(ZoneInfo('Pacific/Auckland')):%Y-%m-%d}" in model.prompt()
    assert "Pacific/Auckland" in model.prompt()
    expect(page.locator("#model")).to_contain_text("scripted")


def test_a_turn_from_an_example_can_be_stopped(page, model):
    model.will(Say("Once upon a time", stall=True))
    page.select_option("#assistant", "chat")
    press(page, "Why is the sky blue?")
    expect(page.locator("#transcript")).to_contain_text("a time")
    press(page, "Stop")
    expect(page.locator(".turn[data-done]")).to_contain_text("Stopped")
    assert model.hung_up.wait(5) and not model.offered()


def test_a_reload_mid_turn_loses_nothing_and_the_reader_keeps_their_place(page, model):
    model.will(Say("".join(f"Line {n}.\n\n" for n in range(150)), gap=0.015))
    send(page, "Count")
    expect(page.locator("#transcript")).to_contain_text("Line 3.")
    page.reload()
    expect(page.locator("#transcript")).to_contain_text("Line 60.")
    page.hover("#transcript")
    page.mouse.wheel(0, -100_000)
    expect(page.locator(".bubble")).to_be_in_viewport()
    expect(page.locator(".turn[data-done]")).to_contain_text("Line 149.")
    expect(page.locator(".bubble")).to_be_in_viewport()


def test_text_stays_text_and_loads_nothing(page, model, web):
    leak = f"{web.url}/leak"
    model.will(
        f"$499 or $799; List<String> ![x]({leak}) <img src={leak} onerror=alert(1)>\n\n"
        f"<style>*{{background:url({leak})}}</style> \\(x^2\\) [go](javascript:alert(1))\n\n"
        "| a | b |\n|---|---|\n| 1 | 2 |\n\n```python\nprint(a[1])\n```"
    )
    turn = ask(page, "<b>bold</b> $1 or $2")
    expect(turn).to_contain_text("$499 or $799; List<String>")
    expect(turn.locator(".bubble")).to_have_text("<b>bold</b> $1 or $2")
    expect(turn.locator("math, table, pre code")).to_have_count(3)
    expect(turn.locator("img, style, a")).to_have_count(0)
    # Even if something slipped through, the policy would stop it.
    turn.evaluate(f"(turn) => turn.innerHTML += '<img src={leak} onerror=\"window.ran = 1\">'")
    page.wait_for_function("document.querySelector('.turn img').complete")
    assert web.visits("/leak") == 0 and page.evaluate("window.ran") is None


def test_errors_offer_retry_and_questions_can_be_edited(page, model):
    model.will(Response({"error": {"message": "No credit"}}, 402), "Second try.", "Later.")
    expect(ask(page, "First").locator(".error")).to_be_visible()
    press(page, "Retry")
    expect(page.locator(".turn")).to_have_text([re.compile("Second try")])
    ask(page, "Second")
    page.get_by_role("button", name="Edit this question").first.click()
    page.fill(".editor textarea", "Edited")
    press(page, "Ask again")
    expect(page.locator(".turn[data-done] .bubble")).to_have_text(["Edited"])
    assert [message["content"] for message in model.bodies[-1]["messages"][1:]] == ["Edited"]


def test_a_stale_tab_replaces_nothing_and_catches_up(page, site, visit):
    ask(page, "One")
    other, questions = visit(page.url, ready=".turn"), page.locator(".turn[data-done] .bubble")
    ask(other, "Two")
    press(page, "Retry")
    expect(page.locator("#toast")).to_contain_text("nothing was replaced")
    expect(questions).to_have_text(["One", "Two"])

    ask(other, "Three")
    page.get_by_role("button", name="Edit this question").first.click()
    page.fill(".editor textarea", "Edited")
    press(page, "Ask again")
    expect(questions).to_have_text(["One", "Two", "Three"])
    expect(page.locator("#message textarea")).to_have_value("Edited")

    ask(other, "Four")
    send(page, "Five")
    expect(questions).to_have_text(["One", "Two", "Three", "Four", "Five"])


def test_sending_stops_the_last_answer_and_otherwise_fetches_no_history(page, model):
    fetched = []
    page.on("request", lambda request: "before=" in request.url and fetched.append(request))
    ask(page, "One")
    model.will(Say("Once upon a time", stall=True))
    send(page, "Two")
    expect(page.locator("#transcript")).to_contain_text("a time")
    assert not fetched
    send(page, "Three")
    expect(page.locator(".turn[data-done]")).to_contain_text(["One", "Stopped", "Three"])


def test_a_lost_connection_is_named_until_it_is_back(page, model):
    model.will(Say("Once upon a time", stall=True))
    send(page, "Tell a story")
    expect(page.locator("#transcript")).to_contain_text("a time")
    page.route("**/follow", lambda route: route.abort())
    page.reload()
    lost = page.get_by_text("connection to the server is lost")
    expect(lost).to_be_visible()
    expect(page.locator(".spinner")).to_be_hidden()
    page.unroute("**/follow")
    expect(lost).to_be_hidden()
    expect(page.locator(".spinner")).to_be_visible()


def test_a_sources_note_opens_with_a_tap(site, visit, model):
    turn = research(visit(site.url, **PHONE), model)
    expect(turn.get_by_role("button", name="How heavy is it?")).to_be_visible()
    expect(turn.get_by_role("button", name="About source")).to_have_count(1)
    turn.get_by_role("button", name="About source 2").tap()
    expect(turn.locator(".passage:popover-open")).to_contain_text("403")


def test_only_a_whole_click_outside_closes_a_dialog(page):
    settings = open_view(page, "Settings")
    settings.get_by_label("Standing instructions").hover()
    page.mouse.down()
    page.mouse.move(5, 5)
    page.mouse.up()
    expect(settings).to_be_visible()
    page.mouse.click(5, 5)
    expect(settings).to_be_hidden()


def test_saving_one_form_keeps_what_was_typed_in_another(page, model):
    settings = open_view(page, "Settings")
    settings.get_by_label("Standing instructions").fill("I live in Pune")
    settings.get_by_label("Server address").fill(f"{model.url}/v1")
    press(settings, "Use this model")
    expect(settings.get_by_role("button", name="Forget this choice")).to_be_visible()
    expect(settings.get_by_label("Standing instructions")).to_have_value("I live in Pune")
    press(settings, "Save settings")
    expect(settings).to_be_hidden()
    expect(open_view(page, "Settings")).to_contain_text("I live in Pune")
    press(settings, "Forget this choice")
    expect(settings).to_be_hidden()


def test_a_refused_message_is_not_lost(page):
    send(page, "x" * 100_001)
    expect(page.locator("#transcript")).to_contain_text("the limit is 100,000")
    assert len(page.input_value("#message textarea")) == 100_001


def test_conversations_are_searched_renamed_exported_and_deleted(page, model, web):
    research(page, model)
    address = page.url
    press(page, "New chat")
    ask(page, "Something else")
    page.fill("#search", "battery")
    expect(page.locator("#conversations a")).to_have_text(["How long does the Aster last?"])
    page.click("#conversations a")
    expect(page).to_have_url(address)
    page.locator("#conversations button").click()
    text = downloaded(page, "Export as Markdown").decode()
    assert f"{web.url}/laptop" in text and "20 hours" in text and "Hmm." not in text
    assert json.loads(downloaded(page, "Export as JSON"))["turns"][0]["sources"][0]["n"] == 1
    page.fill("dialog input[name=title]", "Laptops")
    press(page, "Rename")
    expect(page.locator("#title")).to_have_text("Laptops")
    page.locator("#conversations button").click()
    page.click("dialog summary")
    press(page, "Delete for good")
    expect(page.locator("#welcome")).to_be_visible()
    page.fill("#search", "")
    expect(page.locator("#conversations a")).to_have_text(["Something else"])


def test_a_long_conversation_loads_its_end_first(page, site, model):
    client = Client(site.url)
    conversation = client.ask("Question 0.")
    for number in range(1, 30):
        client.ask(f"Question {number}.", conversation=conversation)
    page.goto(f"{site.url}/?c={conversation}")
    expect(page.get_by_text("Question 29.")).to_be_in_viewport()
    expect(page.locator(".turn")).to_have_count(20)
    page.hover("#transcript")
    page.mouse.wheel(0, -100_000)
    expect(page.locator(".turn")).to_have_count(30)


def test_an_approved_picture_shows_though_the_answer_omits_it(page, model):
    model.will(call("paint"), "Here you are.")
    send(page, "Paint")
    press(page, "Allow")
    expect(page.locator(".turn[data-done]")).to_be_visible()
    page.reload()
    expect(page.get_by_alt_text("All red")).to_have_js_property("naturalWidth", 40)
    assert downloaded(page, "Download red.png").startswith(b"\x89PNG")


def test_attachments_are_read_or_imported_and_changes_undone(page, model):
    books = b"Title,Author,Private Notes\nEmma,Jane Austen,lent to a spy\n"
    files = [("books.csv", books), ("memo.txt", b"The meeting is in room 12.")]
    page.set_input_files("#file", [{"name": n, "mimeType": "", "buffer": b} for n, b in files])
    model.will("The meeting is in room 12 [1].")
    turn = ask(page, "Where is the meeting?")
    assert "room 12" in model.prompt(0) and "spy" not in json.dumps(model.bodies)
    expect(turn.get_by_role("button", name="Source 1: passage found")).to_be_visible()
    expect(open_view(page, "Shelf")).to_contain_text("Emma")
    page.keyboard.press("Escape")
    press(turn, "Undo")
    expect(turn).to_contain_text("Undone")
    expect(open_view(page, "Shelf")).not_to_contain_text("Emma")


def test_a_citation_opens_an_attached_pdf_at_its_page(page, model):
    data = io.BytesIO()
    pdf = Canvas(data)
    for text in ("Welcome to the house.", "The boiler is in the cellar."):
        pdf.drawString(72, 720, text)
        pdf.showPage()
    pdf.save()
    page.set_input_files("#file", {"name": "house.pdf", "mimeType": "", "buffer": data.getvalue()})
    model.will("The boiler is in the cellar [1].")
    press(ask(page, "Where is the boiler?"), "Source 1: passage found")
    with page.expect_popup() as popup:
        press(page, "house.pdf, page 2")
    expect(popup.value).to_have_url(re.compile("^blob:.*#page=2$"))


def test_the_shelf_is_kept_from_its_panel_with_no_model(page, model):
    books = b'Title,Author,Status,Review\nEmma,Jane Austen,read,"One.\nTwo."\nKim,Kipling,,\n'
    shelf = open_view(page, "Shelf")
    press(shelf, "Import")
    shelf.locator("[type=file]").set_input_files({"name": "b.csv", "mimeType": "", "buffer": books})
    press(shelf, "Import")
    expect(shelf.locator(".card h3")).to_have_text(["Emma", "Kim"])
    shelf.get_by_role("textbox", name="Search").fill("austen")
    page.keyboard.press("Enter")
    expect(shelf.locator(".card h3")).to_have_text(["Emma"])

    card = shelf.locator(".card")
    card.get_by_role("button", name="Edit").dblclick()
    card.get_by_label("Rating").fill("4.5")
    card.get_by_label("Status").select_option("")
    press(card, "Save")
    expect(card).to_contain_text("4.5 stars")
    expect(card.get_by_label("Status")).to_have_value("")
    expect(card.get_by_label("Review")).to_have_value("One.\nTwo.")
    press(card, "Remove")
    expect(card).to_have_count(0)
    press(shelf, "Undo")
    expect(card).to_contain_text("4.5 stars")
    assert not model.bodies


def test_a_tool_is_tried_from_its_form(page, model):
    tool = open_view(page, "Tools").locator(".tool", has_text="convert_time")
    tool.locator("summary").click()
    for name, value in {"time": "2027-03-16T09:00", "source": "NYC", "targets": "London"}.items():
        tool.locator(f"[name='field.{name}']").fill(value)
    press(tool, "Run")
    expect(tool.locator("table")).to_contain_text("13:00")
    assert not model.bodies


def test_settings_reach_the_model(page, model):
    settings = open_view(page, "Settings")
    settings.get_by_label("Standing instructions").fill("I live in Pune")
    settings.get_by_label("Get dog fact").uncheck()
    press(settings, "Save settings")
    expect(settings).to_be_hidden()
    ask(page, "Hello")
    assert "I live in Pune" in model.prompt()
    assert "get_dog_fact" not in model.offered() and "get_dog_breed" in model.offered()


def test_the_owner_switches_model(page, site):
    with ScriptedModel() as other:
        settings = open_view(page, "Settings")
        settings.get_by_label("Model name").fill("other-model")
        settings.get_by_label("Server address").fill(f"{other.url}/v1")
        settings.locator("[name=key]").fill("sk-saved-in-the-page")
        press(settings, "Test the connection")
        expect(settings.locator(".outcome")).to_contain_text("answered")
        press(settings, "Use this model")
        expect(page.locator("#model")).to_contain_text("other-model")
        ask(page, "Hello")
        assert other.requests[-1].headers["Authorization"] == "Bearer sk-saved-in-the-page"
    [saved] = [
        path for path in (site.folder / "data").iterdir() if b"sk-saved" in path.read_bytes()
    ]
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert "sk-saved" not in open_view(page, "Settings").inner_html()
    press(page, "Forget this choice")
    until(lambda: not saved.exists())


@pytest.mark.parametrize("options", [{}, {"color_scheme": "dark", **PHONE}], ids=["light", "phone"])
def test_axe_finds_nothing_serious(site, visit, model, options):
    def check():
        found = Axe().run(page).response["violations"]
        serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
        assert not [(fault["id"], [node["html"] for node in fault["nodes"]]) for fault in serious]

    Client(site.url).tool("add_book", title="Emma", author="Jane Austen", status="read")
    page = visit(site.url, bypass_csp=True, **options)
    check()
    research(page, model).locator(".steps summary").first.click()
    expect(page.locator("#message textarea")).to_be_in_viewport(ratio=1)
    check()
    for view in ("Shelf", "Tools", "Settings"):
        if options:
            press(page, "Menu")
        open_view(page, view)
        check()
        page.keyboard.press("Escape")


def test_the_page_contacts_nobody_else(site, visit):
    page = visit(site.url)
    loaded = page.evaluate("performance.getEntriesByType('resource').map((entry) => entry.name)")
    assert loaded and all(address.startswith(site.url) for address in loaded)


def test_a_kill_mid_turn_keeps_the_shelf_and_the_conversation(page, site, model):
    model.will(call("add_book", title="Dune", author="Frank Herbert"), Say("Added", stall=True))
    send(page, "Add Dune")
    expect(page.locator(".answer")).to_contain_text("Added")
    site.kill()
    expect(page.get_by_text("connection to the server is lost")).to_be_visible()
    site.start().wait()
    page.reload()
    expect(page.locator(".error")).to_contain_text("The server stopped")
    expect(ask(page, "And now?")).to_contain_text("Hello from the model.")
    expect(open_view(page, "Shelf")).to_contain_text("Dune")
