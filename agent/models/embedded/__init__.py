"""A model on this computer: llama.cpp's server, in a process of its own. See docs/embedded.md."""

from agent.models.embedded.model import Embedded

__all__ = ["Embedded"]
