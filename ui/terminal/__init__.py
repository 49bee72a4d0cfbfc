"""The command line. It acts as the owner."""

import asyncio
import importlib
import io
import os
import sys
from argparse import ArgumentParser, Namespace
from typing import NoReturn

from agent.settings import Settings

# Each module has `async def main(settings, options) -> int`.
_MODULES = {
    "chat": "talk",
    "ask": "talk",
    "tool": "tool",
    "doctor": "doctor",
    "eval": "evaluate",
    "deploy": "deploy",
}


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{message[:1].upper()}{message[1:]}; see {self.prog} --help.\n")


def port(text: str) -> int:
    if not 0 < int(text) < 2**16:
        raise ValueError
    return int(text)


def parse_arguments() -> Namespace:
    parser = _Parser(prog="dogeared", description="With no command, serves the chat page.")
    parser.add_argument("--port", type=port, help="default: the first free one from 7860")
    parser.add_argument("--host", help="any but loopback means --public")
    parser.add_argument("--share", action="store_true", help="make a public link")
    parser.add_argument("--public", action="store_true", help="treat each browser as a visitor")
    parser.add_argument("--no-browser", action="store_true", help="do not open the page")
    commands = parser.add_subparsers(dest="command")

    chat = commands.add_parser("chat", help="talk in the terminal")
    ask = commands.add_parser("ask", help="ask one question")
    ask.add_argument("text")
    ask.add_argument("--json", action="store_true", help="print events, one JSON object a line")
    ask.add_argument("--attach", action="append", default=[], metavar="FILE")
    for command in (chat, ask):
        command.add_argument("--assistant", metavar="NAME")
        command.add_argument("--conversation", metavar="ID", help="continue this conversation")
        command.add_argument("--deep", action="store_true", help="do deep research")

    tool = commands.add_parser("tool", help="list the tools, or run one with no model")
    tool.add_argument("name", nargs="?")
    tool.add_argument("arguments", nargs="?", default="{}", help="JSON, or - for a line each")

    commands.add_parser("doctor", help="check the set-up")

    evaluate = commands.add_parser("eval", help="score the model and prompts on a file of cases")
    evaluate.add_argument("file", nargs="?")
    evaluate.add_argument("--only", metavar="TEXT", help="just the cases whose name holds this")

    deploy = commands.add_parser("deploy", help="publish to a Hugging Face Space")
    deploy.add_argument("space", metavar="OWNER/SPACE")
    deploy.add_argument(
        "--secret",
        action="append",
        default=[],
        metavar="NAME[=VARIABLE]",
        help="set this secret from your environment",
    )
    deploy.add_argument("--hardware", help="for a new Space; zero-a10g is the free ZeroGPU kind")
    deploy.add_argument("--private", action="store_true")
    deploy.add_argument("--dry-run", action="store_true", help="say what would be sent")
    return parser.parse_args()


def run(settings: Settings, options: Namespace) -> int:
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # Windows pipes are not UTF-8
    command = importlib.import_module(f"{__name__}.{_MODULES[options.command]}")
    try:
        status: int = asyncio.run(command.main(settings, options))
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        from ui.terminal.output import claim_stdout

        os.dup2(os.open(os.devnull, os.O_WRONLY), claim_stdout().fileno())
        return 1
    return status
