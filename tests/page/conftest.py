import pytest
from playwright.sync_api import expect, sync_playwright

from tests.fakes.model import ScriptedModel
from tests.fakes.web import Web
from tests.programs import find

expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def shared_model():
    with ScriptedModel() as model:
        yield model


@pytest.fixture
def model(shared_model):
    """A server takes seconds to start, so the tests of a file share it, and so its model."""
    shared_model.script.clear()
    shared_model.requests.clear()
    shared_model.hung_up.clear()
    shared_model.fallback = "Hello from the model."
    return shared_model


@pytest.fixture(scope="module")
def web():
    with Web() as web:
        yield web


@pytest.fixture(scope="module")
def browser():
    path = find("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens the page in a new browser profile. A script error fails the test."""
    contexts, errors = [], []

    def visit(url, ready="#welcome h2", **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(url)
        page.wait_for_selector(ready, state="attached")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not errors
