"""The one kind of failure that people and models are shown."""


class Problem(Exception):
    """A failure whose message is a plain sentence that names the cause and, if known, the cure."""
