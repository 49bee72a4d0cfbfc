"""Checking each citation of an answer against what its source says."""

import re
from collections.abc import Collection, Mapping

from agent.events import Citation
from agent.evidence.index import Index
from agent.evidence.markers import claims
from agent.evidence.sources import Source
from agent.evidence.words import terms


def check(
    answer: str, sources: Mapping[int, Source], *, related: Collection[int] = ()
) -> list[Citation]:
    """One citation for each number in each marker of the answer, in order."""
    citations = []
    for claim in claims(answer):
        for marker in claim.markers:
            for n in marker.numbers:
                citation = Citation(
                    n=n,
                    claim=claim.text,
                    passage="",
                    found=False,
                    start=marker.start,
                    end=marker.end,
                )
                citations.append(citation)
                if n not in sources:
                    citation.reason = f"there is no source {n}"
                    continue
                index, asked = Index([sources[n].text]), terms(claim.text)
                citation.link = sources[n].url
                if scores := index.scores(asked):
                    best = max(scores, key=scores.__getitem__)
                    passage = index.passage(index.grow(best, 100, scores))
                    citation.passage, citation.page = passage.text, passage.page
                    figures = set(re.findall(r"\d+", claim.text))
                    citation.found = scores[best] > 0.3 * sum(map(index.weight, asked)) and (
                        figures <= set(re.findall(r"\d+", passage.text))
                    )
    return citations
