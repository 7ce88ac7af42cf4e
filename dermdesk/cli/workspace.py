"""`dermdesk workspace`: create, fill, export, back up and check a clinic's workspace."""

import argparse
import getpass
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from dermdesk.cli.console import add_models_option, console_progress, load_analyzer, notify
from dermdesk.errors import InputError

if TYPE_CHECKING:
    from dermdesk.workspace.workspace import Workspace

PASSPHRASE_VARIABLE = "DERMDESK_PASSPHRASE"


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("workspace", help="a clinic's encrypted records")
    actions = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    commands = {}
    for name, run, summary in (
        ("create", _create, "make an encrypted workspace and print its recovery key"),
        ("import", _import, "add a folder or a table of photos"),
        ("export", _export, "write everything as ordinary, unencrypted files"),
        ("backup", _back_up, "make or update a backup, which is itself a workspace"),
        ("verify", _verify, "check the database and every stored photo"),
    ):
        commands[name] = command = actions.add_parser(
            name,
            help=summary,
            description=f"{summary.capitalize()}.",
            epilog=f"The passphrase is asked for, unless {PASSPHRASE_VARIABLE} holds it.",
        )
        command.add_argument("path", type=Path, metavar="PATH", help="the workspace's folder")
        command.add_argument("--clinician", metavar="NAME", help="whose passphrase it is")
        command.set_defaults(run=run)
    commands["import"].add_argument(
        "list",
        type=Path,
        metavar="LIST",
        help="a folder, or a table with dermoscopic, clinical, patient_id, patient_name, lesion, "
        "site and date",
    )
    commands["import"].add_argument(
        "--analyze", action="store_true", help="then analyse every visit that has no analysis"
    )
    add_models_option(commands["import"])
    commands["export"].add_argument("to", type=Path, metavar="DIR", help="a new or empty folder")
    commands["export"].add_argument(
        "--for-training",
        action="store_true",
        help="only confirmed cases, without identifiers, as dermdesk-train reads them",
    )
    commands["backup"].add_argument(
        "to", type=Path, metavar="TO", help="a new folder, or an earlier backup"
    )


def _create(args: argparse.Namespace) -> None:
    from dermdesk.workspace.disk import require_empty
    from dermdesk.workspace.workspace import Workspace

    require_empty(args.path, "the workspace")
    passphrase = _passphrase("New passphrase: ")
    if passphrase != _passphrase("The same again: "):
        raise InputError("The two passphrases differ.")
    clinician = args.clinician or "Clinician"
    workspace, recovery_key = Workspace.create(args.path, clinician, passphrase)
    workspace.close()
    print(f"Created {args.path} for {workspace.clinician}.")
    print(f"Recovery key: {recovery_key}")
    print("Print it and lock it away. Without it or a passphrase, nobody can open the workspace.")


def _import(args: argparse.Namespace) -> None:
    from dermdesk.workspace.imports import import_list

    with _open(args, guest=False) as workspace:
        report = import_list(workspace, args.list, console_progress())
        if report.problems and not (report.visits or report.unfiled or report.duplicates):
            raise InputError(f"Nothing was imported. {_first(report.problems)}")
        for line in (*report.duplicates, *report.problems):
            notify(line)
        print(report.summary)
        if args.analyze:
            from dermdesk.workspace.backlog import analyse_waiting

            analyzer = load_analyzer(args)
            print(f"Visits analysed: {analyse_waiting(workspace, analyzer, console_progress()):,}.")


def _export(args: argparse.Namespace) -> None:
    from dermdesk.workspace.export import export
    from dermdesk.workspace.training_export import export_for_training

    with _open(args, guest=True) as workspace:
        if args.for_training:
            cases = export_for_training(workspace, args.to, console_progress())
            print(f"Confirmed cases exported: {cases:,}.")
        else:
            result = export(workspace, args.to, console_progress())
            _conclude(result.summary, result.problems)


def _back_up(args: argparse.Namespace) -> None:
    from dermdesk.workspace.backup import back_up

    with _open(args, guest=True) as workspace:
        result = back_up(workspace, args.to, console_progress())
    _conclude(result.summary, result.problems)


def _verify(args: argparse.Namespace) -> None:
    from dermdesk.workspace.verify import verify

    with _open(args, guest=True) as workspace:
        result = verify(workspace, console_progress())
    _conclude(result.summary, result.problems)


def _conclude(summary: str, problems: list[str]) -> None:
    if problems:
        raise InputError(f"{summary} {_first(problems)}")
    print(summary)


def _first(problems: list[str]) -> str:
    return problems[0] + (f" And {len(problems) - 1:,} more." if problems[1:] else "")


def _open(args: argparse.Namespace, guest: bool) -> Workspace:
    from dermdesk.workspace.workspace import Workspace, clinician_names

    # A wrong folder is refused before anyone has to type.
    clinician_names(args.path)
    return Workspace.open(args.path, args.clinician, _passphrase("Passphrase: "), guest)


def _passphrase(prompt: str) -> str:
    if passphrase := os.environ.get(PASSPHRASE_VARIABLE):
        return passphrase
    if not (sys.stdin and sys.stdin.isatty()):
        raise InputError(
            f"There is no terminal to ask for the passphrase. Set {PASSPHRASE_VARIABLE}."
        )
    try:
        return getpass.getpass(prompt)
    except EOFError:
        raise InputError("No passphrase was given.") from None
