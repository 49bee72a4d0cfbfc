"""The scripted model, at the pace of a hosted one."""

import json
import random
import threading
from bisect import bisect_left
from collections import deque
from contextlib import contextmanager
from dataclasses import replace

from tests.fakes.model import Say, ScriptedModel

FIRST_TOKEN_SECONDS = 0.4
SECONDS_PER_UNCACHED_TOKEN = 0.00005
TOKENS_PER_SECOND = 80
CHARS_PER_TOKEN = 4
FIRST_WORD, LAST_WORD = "Firstly", "Finis"
_WORDS = "a an the of to in on by it is was sea fog ship lamp rock tide old new lit saw far bay"


def prose(tokens, seed=0):
    """Paragraphs with one word, of about four characters with its space, to each token."""
    words = random.Random(seed).choices(_WORDS.split(), k=tokens - 2)
    ends = (".\n\n" if n % 60 == 0 else ". " if n % 12 == 0 else " " for n in range(1, tokens))
    return f"{FIRST_WORD} {''.join(map(str.__add__, words, ends))}{LAST_WORD}"


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part["text"] for part in content)


def prompt_of(body):
    """All that the model reads, in the order in which a provider caches it."""
    parts = [json.dumps(body["tools"])] if body.get("tools") else []
    for message in body["messages"]:
        calls = (call["function"] for call in message.get("tool_calls") or [])
        parts += [text_of(message), *(call["name"] + call["arguments"] for call in calls)]
    return "\n".join(parts)


def is_summary(body):
    return text_of(body["messages"][0]).startswith("Summarise this conversation")


class PacedModel(ScriptedModel):
    """`reply` is a function from a request's JSON to a Say."""

    def __init__(self):
        super().__init__()
        self.fallback = self._paced
        self.hurry = threading.Event()  # while it is set, nothing waits
        self._cached = deque(maxlen=4)
        self.will_answer(250)

    def will_answer(self, tokens):
        answer = Say(prose(tokens))
        self.reply = lambda body: answer

    def forget(self):
        self._cached.clear()
        self.requests.clear()

    @contextmanager
    def hurried(self):
        self.hurry.set()
        try:
            yield
        finally:
            self.hurry.clear()

    def _paced(self, body):
        prompt = prompt_of(body)
        cached = max((_shared_start(prompt, old) for old in list(self._cached)), default=0)
        self._cached.append(prompt)
        uncached = (len(prompt) - cached) / CHARS_PER_TOKEN
        wait = FIRST_TOKEN_SECONDS + uncached * SECONDS_PER_UNCACHED_TOKEN
        return replace(self.reply(body), wait=wait, gap=1 / TOKENS_PER_SECOND)

    def _wait(self, request, seconds):
        super()._wait(request, 0 if self.hurry.is_set() else seconds)


def _shared_start(one, other):
    return bisect_left(range(len(one)), True, key=lambda at: one[: at + 1] != other[: at + 1])
