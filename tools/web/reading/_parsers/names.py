"""What a page calls its elements, and which of those names stand for furniture."""

# ruff: noqa: SIM905

import re
from functools import lru_cache

from .folds import is_title
from .layout import HEADINGS, Element
from .looks import is_hidden, text_of

# Words in a class, id or role. "<" marks a tag. Sites misuse all of these, so each group has a
# limit: a word that would remove more than that share of the page describes its content.
SURELY = frozenset("<nav <footer <dialog <hidden cookie consent gdpr".split())
LIKELY = frozenset(
    """<aside <button <form <menu <noscript <figcaption
    nav navbar navigation subnav menu submenu menubar megamenu breadcrumb breadcrumbs masthead
    topbar toolbar sidebar complementary pagination pager toc skip footer contentinfo colophon
    copyright dialog modal popup popover drawer dropdown tooltip newsletter subscribe subscription
    signup login share sharing social related recommended popular trending ad ads advert
    advertisement promo sponsored tags byline bio signature reactions feedback respond actions
    search filter filters cart caption reviews disclaimer""".split()
)
MAYBE = frozenset("meta author btn button buttons cta hidden banner widget".split())
COMMENTS = frozenset({"comment", "comments"})
# These also name what pages are about: a cookie recipe, a lunch menu, a share price, an order form.
EVERYDAY = frozenset(
    """<form cookie consent gdpr menu share sharing social popular recommended trending search
    filter filters cart subscription feedback reactions actions login""".split()
)
_ELSEWHERE = frozenset(
    """related recommended popular trending recent latest more also next share follow tags
    categories contents""".split()
)
_CALLOUTS = frozenset(
    """warning caution danger important attention alert notice note tip hint info callout
    admonition footnote footnotes""".split()
)
_CALLOUT_OPENING = re.compile(r"\W*(?:warning|caution|danger|important|note|tip)\b", re.I)

_TITLED = frozenset({*HEADINGS, "section", "dt"})  # Their ids repeat their titles.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
# Such classes ("has-sidebar", "tag-social", "md:hidden") do not say what the element is.
_NOT_A_NAME = re.compile(r"(?<!\S)(?:(?:tag|category|has|with|no|is)-|[^\s:\[]*[:\[])\S*")


def names_of(element: Element) -> set[str]:
    if element.tag == "button" and is_title(element):
        return set()
    label = f"{element.get('class', '')} {element.get('role', '')}"
    if element.tag not in _TITLED and "section" not in label.split():
        label += " " + element.get("id", "")
    names = set(_words(label))
    names.add("<main" if element.get("role") == "main" else "<" + element.tag)
    if is_hidden(element):
        names.add("<hidden")
    if element.tag == "aside" and _is_callout(element, names):
        names -= {"<aside", "complementary"}
    if element.tag in ("figcaption", "caption") and _captions_text(element):
        names -= {"<figcaption", "caption"}
    return names


@lru_cache(maxsize=512)  # A page uses the same few classes many times.
def _words(label: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(_NOT_A_NAME.sub("", label)))


def is_variant(element: Element, name: str) -> bool:
    """Whether a name only singles out one of several alike, as in class="plan popular"."""
    kind = element.get("class", "").split()[:1]
    neighbours = (element.getprevious(), element.getnext())
    alike = (e for e in neighbours if e is not None and e.get("class", "").split()[:1] == kind)
    return bool(kind) and any(name not in names_of(other) for other in alike)


def leads_elsewhere(title: str) -> bool:
    """Whether a title, such as "Related posts", announces links that are not the page's subject."""
    return not _ELSEWHERE.isdisjoint(_words(title))


def _captions_text(caption: Element) -> bool:
    """A picture's caption goes with the picture, but a table's says what its figures are."""
    return next(caption.getparent().iter("table", "pre", "blockquote"), None) is not None


def _is_callout(aside: Element, names: set[str]) -> bool:
    """Whether an aside is a note within the text, and not a sidebar beside it."""
    says_so = names & _CALLOUTS or _CALLOUT_OPENING.match(text_of(aside))
    return bool(says_so) and any(
        outer.tag in ("main", "article") or outer.get("role") == "main"
        for outer in aside.iterancestors()
    )
