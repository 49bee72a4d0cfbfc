"""How often the chosen passages hold the answer, beside the heads of the same pages.

    python -m benchmarks.passages qa.json.gz [--part tuning] [--questions N]

The file holds {"articles": {title: text}, "questions": [{id, lang, title, question, answers,
paragraph}]}. Each question is asked of its own article among three others in the same language.
"""

import argparse
import gzip
import json
import random
import statistics
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from agent.evidence.passages import Passage, best_passages
from agent.evidence.words import estimate_tokens

BUDGETS = (1200, 350)


@dataclass
class Case:
    question: str
    answers: list[str]
    texts: list[str]
    right: int  # which text is the question's article
    paragraph: range  # where in it the question was written from
    spare: str  # another article, to stand in when the right one is to be absent

    def answered_by(self, passages: list[Passage]) -> bool:
        """Only the question's own paragraph counts: "two" is in every article."""
        start, stop = self.paragraph.start, self.paragraph.stop
        return any(
            answer in p.text[max(0, start - p.start) : max(0, stop - p.start)]
            for p in passages
            if p.document == self.right
            for answer in self.answers
        )

    def without_article(self) -> list[str]:
        return [self.spare if i == self.right else text for i, text in enumerate(self.texts)]


def part_of(key: str) -> str:
    return "tuning" if zlib.crc32(key.encode()) % 2 else "held-out"


def cases(path: Path, part: str, most: int) -> Iterator[tuple[str, list[Case]]]:
    data = json.loads(gzip.decompress(path.read_bytes()))
    for language in sorted({q["lang"] for q in data["questions"]}):
        # An article and its translations fall in the same part.
        questions = [
            q
            for q in data["questions"]
            if q["lang"] == language and part_of(q["title"].split(" [")[0]) == part
        ]
        titles = sorted({q["title"] for q in questions})
        rng, made = random.Random(0), []
        for q in rng.sample(questions, min(most, len(questions))):
            *texts, spare = (
                data["articles"][t] for t in rng.sample([t for t in titles if t != q["title"]], 4)
            )
            article, right = data["articles"][q["title"]], rng.randrange(4)
            texts.insert(right, article)
            *before, own = article.split("\n\n")[: int(q["paragraph"]) + 1]
            start = sum(len(paragraph) + 2 for paragraph in before)
            paragraph = range(start, start + len(own))
            made.append(Case(q["question"], q["answers"], texts, right, paragraph, spare))
        yield language, made


def heads(texts: list[str], tokens: int) -> list[Passage]:
    share = tokens // len(texts)
    return [
        Passage(i, 0, text[: share * len(text) // estimate_tokens(text)], None)
        for i, text in enumerate(texts)
    ]


def measure(language: str, asked: list[Case]) -> None:
    row = [language, str(len(asked))]
    for tokens in BUDGETS:
        chosen = [best_passages(c.texts, [c.question], tokens) for c in asked]
        ours = [c.answered_by(s.passages) for c, s in zip(asked, chosen, strict=True)]
        baseline = [c.answered_by(heads(c.texts, tokens)) for c in asked]
        row += [f"{statistics.mean(ours):.1%}", f"{statistics.mean(baseline):.1%}"]
    absent = [best_passages(c.without_article(), [c.question], BUDGETS[-1]) for c in asked]
    row += [f"{statistics.mean(s.weak for s in group):.1%}" for group in (chosen, absent)]
    print("|", " | ".join(row), "|", flush=True)


def speed(asked: list[Case]) -> None:
    prose = " ".join(dict.fromkeys(text for case in asked for text in case.texts))

    def book(pages: int) -> str:
        long = prose * (pages * 3000 // len(prose) + 1)
        return "".join(f"\f[Page {n + 1}]\n{long[n * 3000 : (n + 1) * 3000]}" for n in range(pages))

    for name, texts in {
        "four pages of 10,000 characters": [text[:10_000] for text in asked[0].texts],
        "500 pages of 3,000 characters": [book(500)],
        "5,000 pages of 3,000 characters": [book(5000)],
    }.items():
        times = []
        for case in asked[:5]:
            start = time.process_time()
            best_passages(texts, [case.question], BUDGETS[0])
            times.append(time.process_time() - start)
        print(f"{name}: median {statistics.median(times) * 1000:.0f} ms of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the choice of passages.")
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["held-out", "tuning"], default="held-out")
    parser.add_argument("--questions", type=int, default=1000, help="at most, for each language")
    options = parser.parse_args()
    by_language = dict(cases(options.data, options.part, options.questions))
    print("| Language | Questions | 1,200 | heads | 350 | heads | weak: present | weak: absent |")
    for language, asked in by_language.items():
        measure(language, asked)
    speed(by_language["en"])


if __name__ == "__main__":
    main()
