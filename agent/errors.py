"""The one kind of failure that people and models are shown."""

from pydantic import ValidationError


class Problem(Exception):
    """A failure whose message is a plain sentence that names the cause and, if known, the cure."""


def explain(error: ValidationError, prefix: str = "") -> str:
    """Pydantic's findings on one line. Values are left out, since one may be a key."""
    findings = []
    for finding in error.errors()[:5]:
        place = ".".join(map(str, finding["loc"]))
        place = prefix + place.upper() if prefix else place
        message = finding["msg"].removeprefix("Value error, ")
        findings.append(f"{place}: {message}" if place else message)
    return "; ".join(findings)
