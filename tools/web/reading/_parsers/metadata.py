"""What a page says about itself, in meta tags, microdata and JSON-LD."""

import re
from collections.abc import Iterator

from .layout import Element
from .looks import text_of
from .text import iso_day, one_line

_DATE_NAMES = (
    "article:published_time",
    "datepublished",
    "citation_publication_date",
    "citation_date",
    "dc.date.issued",
    "dcterms.issued",
    "dc.date",
    "pubdate",
    "publishdate",
    "publish-date",
    "date",
)
# JSON-LD is so often malformed that a search finds more than a parser would.
_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]*)"')
_DISCUSSION_TYPE = re.compile("DiscussionForumPosting|QAPage")
_DISCUSSION_ADDRESS = re.compile(r"/forums?[./]|/threads?/|/discussions?/|viewtopic")
_NOT_FREE = re.compile(r'"isAccessibleForFree"\s*:\s*"?false', re.I)


class Metadata:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._meta: dict[str, str] = {}
        for meta in root.iter("meta"):
            name = meta.get("property") or meta.get("name") or meta.get("itemprop") or ""
            self._meta.setdefault(name.lower(), meta.get("content", ""))
        self._linked_data = " ".join(
            script.text or ""
            for script in root.iter("script")
            if script.get("type") == "application/ld+json"
        )

    @property
    def title(self) -> str:
        titles = (
            self._meta.get("og:title", ""),
            *map(text_of, self._root.xpath("(//title[not(ancestor::svg)])[1]")),
            *map(text_of, self._root.xpath("(//h1)[1]")),
        )
        return next(filter(None, map(one_line, titles)), "")

    @property
    def date(self) -> str | None:
        """The day of publication."""
        return next(filter(None, map(iso_day, self._stamps())), None)

    @property
    def is_discussion(self) -> bool:
        types = self._root.xpath("//@itemtype")
        address = self._root.xpath("string(//link[@rel='canonical']/@href)")
        return bool(
            _DISCUSSION_TYPE.search(" ".join([self._linked_data, *types]))
            or _DISCUSSION_ADDRESS.search(address)
        )

    @property
    def is_for_subscribers(self) -> bool:
        return bool(_NOT_FREE.search(self._linked_data))

    def _stamps(self) -> Iterator[str]:
        yield from (self._meta.get(name, "") for name in _DATE_NAMES)
        yield from _PUBLISHED.findall(self._linked_data)
        times = [time for time in self._root.iter("time") if time.get("datetime")]
        for time in times:
            # Among several, an unlabelled time may be an event's or another article's.
            labels = f"{time.get('itemprop')} {time.get('class')}".lower()
            if len(times) == 1 or "published" in labels:
                yield time.get("datetime")
