"""Importing Gradio quietly, and no more of it than the page needs."""

import importlib
import os
import sys


def load_gradio() -> None:
    """Call this before anything else imports Gradio."""
    # Left alone, it reports home, and runs pandas after each event.
    os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
    os.environ["GRADIO_ANALYTICS_CACHE_FREQUENCY"] = str(sys.maxsize)
    # If it finds the mcp package, it spends a tenth of its loading on a server that we never run.
    sys.modules["mcp"] = None  # type: ignore[assignment]
    try:
        importlib.import_module("gradio")
    finally:
        del sys.modules["mcp"]
