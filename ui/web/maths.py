"""Finding formulas in Markdown, and turning them into MathML."""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element

FORMULA = re.compile(
    r"\$\$(?P<block>.{1,4000}?)\$\$|\\\[(?P<bracketed>.{1,4000}?)\\\]|\\\((?P<inline>.{1,1000}?)\\\)"
    # One dollar sign is money, unless what it encloses is plainly a formula.
    r"|\$(?=[a-zA-Z]\$|[^$\n]{0,200}[\\^=|\ue003])"
    r"(?P<dollar>[^\s$](?:[^$\n]{0,300}[^\s$])?)\$(?!\w)",
    re.DOTALL,
)

# Private-use characters stand in for a formula's own line breaks and bars.
_BREAK, _BAR = "\ue002", "\ue003"
_CODE_OR_OPENER = re.compile(
    r"(?P<fence>```+|~~~+)(?:.*?(?P=fence)|.*)|`[^`\n]+`|(?P<opener>\$\$|\\\[)", re.DOTALL
)
_MARGIN = " \t>"
_TABLE_RULE = re.compile(r"[\s>]*[-:|][-:|\s]+")
_CELL_BORDER = re.compile(r"(?<!\\)\|")

# The converter runs together the rows of environments that it does not know.
_ENVIRONMENT = re.compile(
    r"\\(?P<edge>begin|end)\{(?:(?P<align>aligned|flalign|eqnarray)\*?\}"
    r"|(?P<counted>align(?:ed)?at)\*?\}(?:\{\d+\})?"
    r"|(?P<gather>gather(?:ed)?|multline)\*?\}|(?P<cases>dcases)\*?\})"
)
_KNOWN_AS = {"align": "align*", "counted": "align*", "gather": "matrix", "cases": "cases"}
_ATTRIBUTES = {
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "accent"),
    *("linethickness", "columnalign", "width", "minsize", "maxsize", "lspace", "rspace"),
}


def shield(text: str) -> str:
    """Hide what Markdown would take for a list or a cell's border inside a formula."""
    if "$" not in text and "\\" not in text:
        return text
    text = _shield_breaks(text)
    return _shield_bars(text) if "|" in text else text


def unshield(text: str) -> str:
    return text.replace(_BREAK, "\n").replace(_BAR, "|")


@lru_cache(maxsize=256)
def to_mathml(latex: str, display: str) -> str | None:
    from latex2mathml.converter import convert_to_element

    latex = _ENVIRONMENT.sub(lambda m: rf"\{m['edge']}{{{_KNOWN_AS[m.lastgroup or '']}}}", latex)
    if r"\\" in latex and not re.search(r"\\begin|\\substack", latex):
        rows = "align*" if "&" in latex else "matrix"
        latex = rf"\begin{{{rows}}}{latex}\end{{{rows}}}"
    try:
        return _write(convert_to_element(latex, display=display))
    except Exception:  # the converter has a dozen unrelated kinds of error for bad input
        return None


def _shield_breaks(text: str) -> str:
    pieces, copied, at = [], 0, 0
    while mark := _CODE_OR_OPENER.search(text, at):
        at = mark.end()
        if not (mark["opener"] and (found := FORMULA.match(text, mark.start()))):
            continue
        before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        first, *rest = found[0].split("\n")
        if ">" in before and not before.strip(_MARGIN):
            rest = [line.lstrip(_MARGIN) for line in rest]
        if not rest or _is_set_apart(before, first, rest):
            pieces += [text[copied : found.start()], _BREAK.join([first, *rest])]
            copied = at = found.end()
    return "".join([*pieces, text[copied:]])


def _is_set_apart(before: str, first: str, rest: list[str]) -> bool:
    """Two restaurants rated $$ in a list do not enclose a formula."""
    opens_line, closer_alone = not before.strip(_MARGIN), len(rest[-1].strip()) == 2
    if all(line.strip() for line in rest):
        return opens_line or closer_alone
    return opens_line and len(first.strip()) == 2 and closer_alone


def _shield_bars(text: str) -> str:
    """Only in rows with too many cells: in others, the bars between two $ are real borders."""
    lines = text.split("\n")
    columns = 0
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True)):
        if "|" in below and _TABLE_RULE.fullmatch(below):
            columns = _cells(below)
        elif "|" not in line:
            columns = 0
        if 0 < columns < _cells(line):
            lines[number] = FORMULA.sub(lambda found: _CELL_BORDER.sub(_BAR, found[0]), line)
    return "\n".join(lines)


def _cells(row: str) -> int:
    return len(_CELL_BORDER.split(row.strip(_MARGIN).removeprefix("|").removesuffix("|")))


def _write(element: Element) -> str:
    """Written out here, since the converter passes on HTML in \\text, and \\href, unescaped."""
    tag = element.tag if re.fullmatch(r"m[a-z]+", element.tag) else "mrow"
    attributes = "".join(
        f' {name}="{html.escape(value)}"'
        for name, value in element.attrib.items()
        if name in _ATTRIBUTES
    )
    inside = html.escape(html.unescape(element.text or "")) + "".join(map(_write, element))
    return f"<{tag}{attributes}>{inside}</{tag}>"
