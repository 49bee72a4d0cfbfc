"""Chromium, and what a person does in either chat page."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from benchmarks.rig.model import LAST_WORD
from benchmarks.rig.processes import ChatInterface

LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@contextmanager
def chromium():
    """The system's, or else the one that `playwright install chromium` fetched."""
    path = shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=LOOPBACK_ONLY)


class Tab:
    """A new browser profile, so nothing is cached."""

    def __init__(self, browser, server):
        self.page = browser.new_page()
        self.page.set_default_timeout(120_000)
        self._url = server.url
        peer = isinstance(server, ChatInterface)
        self._box = "textarea:enabled" if peer else "#message textarea"
        self._ready = self._box if peer else "#welcome h2"
        self._answers = '[data-testid="bot"]' if peer else ".turn[data-done] > .answer"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.page.close()

    def open(self, conversation=None):
        self.page.goto(f"{self._url}/?c={conversation}" if conversation else self._url)
        self.until("s => document.querySelector(s)", self._answers if conversation else self._ready)
        return self

    def ask(self, text):
        """Returns when the whole answer is shown."""
        before = self.page.locator(self._answers).count()
        self.page.fill(self._box, text)
        self.page.press(self._box, "Enter")
        self.until(
            "([s, n, word]) => document.querySelectorAll(s)[n]?.textContent.includes(word)",
            [self._answers, before, LAST_WORD],
        )

    def until(self, condition, argument=None):
        """Playwright's own waits back off to half a second, which would blur a timing."""
        self.page.wait_for_function(condition, arg=argument, polling=20)
