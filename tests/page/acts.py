"""What a person does in the page."""

from playwright.sync_api import expect


def send(page, text):
    page.fill("#message textarea", text)
    page.press("#message textarea", "Enter")


def ask(page, text):
    """Sends, and returns the turn once it is done."""
    before = page.locator(".turn[data-done]").count()
    send(page, text)
    expect(page.locator(".turn[data-done]")).to_have_count(before + 1)
    return page.locator(".turn").last


def press(within, name):
    within.get_by_role("button", name=name, exact=True).last.click()


def open_view(page, name):
    press(page.locator("#navigation"), name)
    expect(page.locator("#dialog")).to_be_visible()
    return page.locator("#dialog")


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).click()
    return download.value.path().read_bytes()
