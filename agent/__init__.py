"""Dogeared's core: it knows no particular tool and no interface."""
