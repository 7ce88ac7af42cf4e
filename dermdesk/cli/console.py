"""What every command shares: results on standard output, all else on standard error."""

import argparse
import io
import json
import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from dermdesk.errors import InputError
from dermdesk.progress import Progress

if TYPE_CHECKING:
    from dermdesk.inference.analyzer import Analyzer

BAD_INPUT = 2
INTERRUPTED = 130
_PIPE_CLOSED = 141


class Parser(argparse.ArgumentParser):
    """A wrong argument is bad input like any other: one plain message."""

    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message}. See `{self.prog} --help`.\n")


def run_command(parser: argparse.ArgumentParser, argv: Sequence[str] | None) -> int:
    """Call the `run` default of the chosen command, and give the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the console's code page lacks must not end the command.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = parser.parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    try:
        args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python would otherwise complain as it flushes standard output on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except InputError as error:
        notify(f"{parser.prog}: {error}")
        return BAD_INPUT
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        notify(f"{parser.prog}: {place}{error.strerror or error}.")
        return BAD_INPUT
    except KeyboardInterrupt:
        notify(f"{parser.prog}: interrupted.")
        return INTERRUPTED
    return 0


def add_models_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--models", type=Path, metavar="DIR", help="use this model bundle alone")


def load_analyzer(args: argparse.Namespace) -> Analyzer:
    """The bundle that `--models` names, or else the one that the window uses."""
    from dermdesk.inference.analyzer import Analyzer
    from dermdesk.workspace.installed_models import InstalledModels

    return Analyzer(args.models or InstalledModels().active())


def notify(message: str) -> None:
    """One line on standard error, in place of any progress line."""
    _clear_line()
    print(message, file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def console_progress() -> Progress:
    """One line that updates itself on a terminal; in a log, a line every few seconds."""
    terminal = sys.stderr.isatty()
    shown = time.monotonic()

    def show(fraction: float, message: str) -> None:
        nonlocal shown
        if fraction >= 1:
            _clear_line()
        elif time.monotonic() - shown >= (0.1 if terminal else 5):
            shown = time.monotonic()
            _clear_line()
            line = f"{fraction:4.0%} {message}"[:79]
            print(line, end="\r" if terminal else "\n", file=sys.stderr, flush=True)

    return Progress(show)


def _clear_line() -> None:
    if sys.stderr.isatty():
        print(" " * 79, end="\r", file=sys.stderr, flush=True)
