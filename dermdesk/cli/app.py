"""The `dermdesk` command's subcommands."""

from collections.abc import Sequence

from dermdesk import __version__
from dermdesk.cli import (
    analyze,
    batch,
    doctor,
    registry_read,
    registry_score,
    registry_study,
    workspace,
)
from dermdesk.cli.console import Parser, run_command


def build_parser() -> Parser:
    parser = Parser(
        prog="dermdesk",
        description="Offline dermoscopy and melanoma-registry analysis. For research use only.",
        epilog="With no command, the window opens. `dermdesk --demo` opens it on an example.",
    )
    parser.add_argument("--version", action="version", version=f"DermDesk {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    analyze.add_parser(commands)
    batch.add_parser(commands)
    registry = commands.add_parser("registry", help="read, study or score a melanoma registry")
    steps = registry.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for step in registry_read, registry_study, registry_score:
        step.add_parser(steps)
    workspace.add_parser(commands)
    doctor.add_parser(commands)
    return parser


def main(argv: Sequence[str]) -> int:
    return run_command(build_parser(), argv)
