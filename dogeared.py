"""The installed `dogeared` command. In a wheel, this file is the package's __init__.py."""

import sys
from pathlib import Path


def main() -> None:
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    import app

    app.main()
