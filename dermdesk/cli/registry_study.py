"""`dermdesk registry study` and `registry validate`: the study, and its test on other patients."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from dermdesk.cli.console import console_progress, notify, print_json
from dermdesk.cli.pdf import save_pdf
from dermdesk.errors import InputError
from dermdesk.outputs import check_output, write_output

if TYPE_CHECKING:
    from dermdesk.registry.registry import Registry
    from dermdesk.reports.study.contents import Contents


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    study = subparsers.add_parser("study", help="run the whole study on a registry")
    _add_shared(study)
    study.add_argument(
        "--save",
        type=Path,
        metavar="FILE",
        help="save the fitted study as JSON, with no patient's row",
    )
    study.set_defaults(run=run_study)
    validate = subparsers.add_parser("validate", help="test a saved study on other patients")
    _add_shared(validate)
    validate.add_argument(
        "--study", type=Path, required=True, metavar="FILE", help="a study saved with --save"
    )
    validate.set_defaults(run=run_validation)


def _add_shared(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="the registry")
    parser.add_argument("--map", type=Path, metavar="FILE", help="a saved column map")
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="the same seed gives the same report"
    )
    parser.add_argument(
        "--from-year", type=int, metavar="YEAR", help="only those diagnosed then or later"
    )
    parser.add_argument(
        "--to-year", type=int, metavar="YEAR", help="only those diagnosed then or earlier"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--pdf", type=Path, metavar="FILE", help="write the report")
    parser.add_argument("--xlsx", type=Path, metavar="FILE", help="write every table as a workbook")


def run_study(args: argparse.Namespace) -> None:
    registry = _load(args, [args.pdf, args.xlsx, args.save], [])

    from dermdesk.registry.cohort import Cohort
    from dermdesk.registry.plan import Plan
    from dermdesk.registry.study import run
    from dermdesk.reports.study.contents import study_contents

    if args.save and (reason := Cohort.of(registry.frame).for_fitting().why_not_fitted()):
        raise InputError(f"There is no fitted study to save: {reason}.")
    progress = console_progress()
    study = run.run_study(registry, Plan(seed=args.seed), progress)
    progress.report(1)
    if args.save and study.fitted:
        write_output(args.save, study.fitted.to_bytes())
    _deliver(args, study_contents(study), study.to_json())


def run_validation(args: argparse.Namespace) -> None:
    from dermdesk.registry.plan import Plan
    from dermdesk.registry.study.external import validate
    from dermdesk.registry.study.saved import read_saved_study
    from dermdesk.reports.study.contents import validation_contents

    saved = read_saved_study(args.study)
    found = validate(saved, _load(args, [args.pdf, args.xlsx], [args.study]), Plan(seed=args.seed))
    _deliver(args, validation_contents(found), found.to_json())


def _load(args: argparse.Namespace, outputs: list[Path | None], inputs: list[Path]) -> Registry:
    from dermdesk.cli.registry_read import load_registry
    from dermdesk.registry.study.years import diagnosed_between

    paths = [path for path in outputs if path]
    for path in paths:
        check_output(path, args.file, args.map, *inputs)
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Two outputs have the same name, and one would overwrite the other.")
    return diagnosed_between(load_registry(args.file, args.map), args.from_year, args.to_year)


def _deliver(args: argparse.Namespace, contents: Contents, as_json: object) -> None:
    from dermdesk.reports.study.section import Passage
    from dermdesk.reports.wording import SYNTHETIC

    if args.pdf:
        from dermdesk.reports.study.pdf import study_pdf

        save_pdf(study_pdf(contents), args.pdf)
    if args.xlsx:
        from dermdesk.reports.study.workbook import study_workbook

        write_output(args.xlsx, study_workbook(contents))
    if args.json:
        print_json(as_json)
        return
    print(
        "\n".join(
            [
                f"{contents.title}: {contents.registry}",
                *[SYNTHETIC] * contents.synthetic,
                contents.headline,
            ]
        )
    )
    for block in contents.sections[0].blocks:
        if isinstance(block, Passage):
            print("\n- ".join([f"\n{block.title}", *block.paragraphs]))
    if not (args.pdf or args.xlsx):
        notify("Add --pdf FILE or --xlsx FILE for every table and chart.")
