"""The passcode, a visitor's own key and the owner's link, in Chromium."""

import sys

import pytest
from playwright.sync_api import expect

from tests.fakes.http import Response
from tests.fakes.model import ScriptedModel
from tests.page.acts import ask, open_view, press, send
from tests.served import ROOT, Served

pytestmark = pytest.mark.browser

WITH_LOCAL_PROVIDERS = """
import dataclasses, sys
sys.path.insert(0, {root!r})
from agent.models.choose import VISITOR_PROVIDERS as providers
for name, service in providers.items():
    providers[name] = dataclasses.replace(service, address={provider!r})
import app
app.main()
"""


@pytest.fixture(scope="module")
def provider():
    with ScriptedModel() as provider:
        yield provider


@pytest.fixture(scope="module")
def site(tmp_path_factory, shared_model, provider):
    code = WITH_LOCAL_PROVIDERS.format(root=str(ROOT), provider=provider.url)
    folder, command = tmp_path_factory.mktemp("site"), [sys.executable, "-c", code]
    with Served(folder, shared_model, "--public", command=command, DOGEARED_PASSCODE="pw") as site:
        yield site


def give_passcode(page):
    page.get_by_label("passcode").fill("pw")
    press(page, "Enter")
    expect(page.locator("#navigation")).to_contain_text("Settings")


@pytest.fixture
def page(site, visit, model):
    page = visit(site.url, ready="#dialog[open]")
    give_passcode(page)
    return page


def test_the_passcode_is_asked_for_whenever_it_is_needed(site, visit, model):
    page = visit(site.url, ready="#dialog[open]")
    page.keyboard.press("Escape")
    send(page, "Hello")
    page.get_by_label("needs a passcode").fill("wrong")
    press(page, "Enter")
    expect(page.get_by_label("is not right")).to_be_visible()
    give_passcode(page)
    expect(page.locator("#message textarea")).to_have_value("Hello")
    page.evaluate("localStorage.dogearedPasscode = 'an-old-one'")
    press(page, "Tools")
    give_passcode(page)
    expect(ask(page, "Hello")).to_contain_text("Hello from the model.")


def test_a_visitors_key_is_kept_until_they_forget_it(page, provider):
    settings = open_view(page, "Settings")
    settings.get_by_label("Provider").select_option("groq")
    settings.get_by_label("Model name").fill("first")
    settings.locator("[name=key]").fill("sk-the-visitors-key")
    press(settings, "Use this key")
    expect(settings).to_be_hidden()

    open_view(page, "Settings")
    expect(settings.get_by_label("Provider")).to_have_value("groq")
    expect(settings.get_by_label("Model name")).to_have_value("first")
    settings.get_by_label("Provider").select_option("mistral")
    press(settings, "Use this key")
    expect(page.locator("#toast")).to_have_text("Enter your key for Mistral.")
    settings.get_by_label("Provider").select_option("groq")
    settings.get_by_label("Model name").fill("second")
    press(settings, "Use this key")
    provider.will(Response({"error": {"message": "No credit"}}, 402))
    expect(ask(page, "Hello")).to_contain_text("The credit for second (Groq, your key) is used up")
    assert provider.requests[-1].headers["Authorization"] == "Bearer sk-the-visitors-key"

    press(open_view(page, "Settings"), "Forget my key")
    expect(page.locator("#model")).to_have_text("scripted")


def test_a_visitor_is_not_shown_the_hosts_set_up(page, model):
    model.will(Response({"error": {"message": "Bad key"}}, 401))
    expect(ask(page, "Hello")).to_contain_text("This site's model is unavailable")
    page.reload()
    expect(page.locator(".turn .error")).to_be_visible()
    expect(page.locator("#allowance")).to_contain_text("30 left")
    assert model.url.removeprefix("http://") not in page.content()


def test_the_owner_link_works_in_a_tab_that_is_open(page, site):
    ask(page, "Hello")
    address = page.url
    page.goto(f"{address}#owner=not-the-owners-secret")
    expect(page.locator("#toast")).to_contain_text("not right")
    expect(page).to_have_url(address)
    page.evaluate(f"location.hash = 'owner={site.owner_token}'")
    expect(page.get_by_role("button", name="Usage")).to_be_visible()
    assert "owner" not in page.url


def test_a_wrong_owner_link_is_named_in_a_new_tab(site, visit):
    page = visit(f"{site.url}/#owner=not-the-owners-secret", ready="#dialog[open]")
    expect(page.locator("#toast")).to_contain_text("not right")
