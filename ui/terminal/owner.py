"""Who the terminal is."""

from tzlocal import get_localzone_name

from agent.visitor import Visitor, known_zone


def owner() -> Visitor:
    try:
        return Visitor(zone=known_zone(get_localzone_name()))
    except (LookupError, ValueError):  # TZ holds a rule, not a zone's name
        return Visitor()
