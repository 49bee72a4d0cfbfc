"""Not written yet."""

from agent.styles.native import reply

__all__ = ["reply"]
