"""Logs as JSON lines on stderr. They hold no keys, and message text only at the debug level."""

import json
import logging
import os
import re
import traceback
from datetime import UTC, datetime

from agent.data import well_formed

_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|PASSCODE|DATABASE_URL)$")
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message"}


def redact(text: str, *more: str) -> str:
    """Hide these secrets and those in the environment. Services echo keys in their errors."""
    secrets = [value for name, value in os.environ.items() if _SECRET_NAME.search(name)]
    for secret in (*more, *secrets):
        if len(secret) >= 6:  # shorter ones are placeholders, and would match ordinary words
            text = text.replace(secret, "[hidden]")
    return well_formed(text)


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(with_text=level == "debug"))
    for package in ("agent", "tools", "ui"):
        logger = logging.getLogger(package)
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(level.upper())
    # Libraries log addresses and queries, which hold people's words.
    logging.getLogger().addHandler(logging.NullHandler())


class _Formatter(logging.Formatter):
    def __init__(self, with_text: bool) -> None:
        super().__init__()
        self._with_text = with_text

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": record.getMessage(),
            **{name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS},
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["error"] = repr(error) if self._with_text else type(error).__name__
            frames = traceback.extract_tb(error.__traceback__)
            line["at"] = [f"{frame.filename}:{frame.lineno}" for frame in frames[-5:]]
        return redact(json.dumps(line, ensure_ascii=False, default=str))
