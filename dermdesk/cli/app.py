"""The `dermdesk` command's subcommands."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from dermdesk import __version__
from dermdesk.cli.console import Parser, run_command


def build_parser() -> Parser:
    parser = Parser(
        prog="dermdesk",
        description="Offline dermoscopy and melanoma-registry analysis. For research use only.",
        epilog="With no command, the window opens. `dermdesk --demo` opens it on an example.",
    )
    parser.add_argument("--version", action="version", version=f"DermDesk {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    registry = commands.add_parser("registry", help="read, study or score a melanoma registry")
    steps = registry.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for (
        name
    ) in "analyze batch registry_read registry_study registry_score workspace doctor".split():  # noqa
        if find_spec(module := f"dermdesk.cli.{name}"):
            import_module(module).add_parser(steps if name.startswith("registry") else commands)
    return parser


def main(argv: Sequence[str]) -> int:
    return run_command(build_parser(), argv)
