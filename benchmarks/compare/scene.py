"""A research question, the web that answers it, and the model's part for each kind of agent."""

import gzip
import json
import random
from itertools import count

from benchmarks.rig.model import prose, text_of
from tests.fakes.model import Say
from tests.fakes.web import article

SEARCH_SECONDS = 0.6
DELAYS = (0.2, 0.45, 0.7, 0.9, 0.55, 0.8)
HANGING = (0.2, 0.45, 0.7, 10, 0.55, 0.8)
PEERS_READ = 4
TOPICS = ("history", "height and range", "keepers")
FACTS = (
    "The {} lighthouse was first lit in 1871, after the wreck of a grain ship.",
    "A storm took the roof off the {} lighthouse in 1953.",
    "The tower of the {} lighthouse stands 47 metres tall.",
    "The beam of the {} lighthouse can be seen from 22 nautical miles.",
    "The last keeper left the {} lighthouse in 1988.",
    "Three families once lived at the {} lighthouse.",
)
SUGGESTIONS = json.dumps({"questions": ["Who built it?", "Is it open?", "How is it powered?"]})


def real_articles(path):
    """Each is its HTML, cut in two where a paragraph in the middle of its main text starts."""
    found = []
    with gzip.open(path, "rt") as lines:
        for page in map(json.loads, lines):
            if page["page_type"] == "article":
                html = page["html"]
                starts = [line[:60] for line in page["truth"].splitlines() if len(line) > 150]
                if starts := [start for start in starts if html.count(f">{start}") == 1]:
                    at = html.index(f">{starts[len(starts) // 2]}") + 1
                    found.append((html[:at], html[at:]))
    return found


def generated_articles():
    """About 8,000 characters of text in 60 kB of menus and scripts."""
    links = "".join(f'<li><a href="/section/{n}">Section {n}</a></li>' for n in range(200))
    clutter = f"<body><nav><ul>{links}</ul></nav><script>{'track(1);' * 5000}</script>"
    pages = (article("Notes", f"{prose(1000, n)}\n\n@{prose(1000, -n)}") for n in range(1, 61))
    return [tuple(page.replace("<body>", clutter).split("@")) for page in pages]


class Scenes:
    """Each scene has new queries and addresses, so that no cache can help."""

    def __init__(self, model, web, articles):
        self._model, self._web, self._articles = model, web, articles
        self._numbers = count()

    def set(self, draw, delays=None):
        """Returns the question. The same `draw` gives the same pages. No `delays`, no waiting."""
        web, number = self._web, next(self._numbers)
        place = "Varn" + "".join("aeioulmnrs"[int(digit)] for digit in f"{number:04}")
        self._facts = [fact.format(place) for fact in FACTS]
        self._queries = [f"{place} lighthouse {topic}" for topic in TOPICS]
        self._delays, self._steps = delays or [0] * len(FACTS), count()
        drawn = random.Random(draw).sample(self._articles, len(FACTS))
        web.pages.clear()
        web.search_delay = SEARCH_SECONDS if delays else 0
        self._pages = [
            web.page(f"/{place}/{n}", body=f"{head}{self._facts[n]} {tail}", delay=self._delays[n])
            for n, (head, tail) in enumerate(drawn)
        ]
        web.results = {
            query: self._pages[2 * n : 2 * n + 2] for n, query in enumerate(self._queries)
        }
        web.default = self._pages[::2]
        self._model.forget()
        self._model.reply = self._reply
        return f"What is known about the {place} lighthouse?"

    def facts_lost(self):
        """Those of the four fastest pages that no prompt has held."""
        read = "\n".join(text_of(m) for body in self._model.bodies for m in body["messages"])
        fastest = sorted(zip(self._delays, self._facts, strict=True))[:4]
        return [fact for _, fact in fastest if fact not in read]

    def _reply(self, body):
        tools = {tool["function"]["name"] for tool in body.get("tools", [])}
        if not tools:
            return Say(SUGGESTIONS)
        answer = prose(250).replace(".\n", " [1].\n")
        if "visit_webpage" in tools:
            steps = [
                Say(calls=[("web_search", {"query": query}) for query in self._queries]),
                Say(calls=[("visit_webpage", {"url": p.url}) for p in self._pages[:PEERS_READ]]),
            ]
        else:
            steps = [Say(calls=[("web_search", {"queries": self._queries})])]
        final = Say(calls=[("final_answer", {"answer": answer})])
        return [*steps, final if "final_answer" in tools else Say(answer)][next(self._steps)]
