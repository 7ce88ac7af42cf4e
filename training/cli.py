"""`dermdesk-train`. Each command imports what it needs, so that `--help` loads no torch."""

import argparse
import os
import sys
from pathlib import Path

from dermdesk.cli.console import Parser, notify, run_command
from dermdesk.inference.results import ResultTable, result_tables
from training.recipe import read_recipe


def _fit(args: argparse.Namespace) -> None:
    recipe = read_recipe(
        args.recipe, [*args.set, *[f"max_steps={args.max_steps}"] * bool(args.max_steps)]
    )
    from training.run import Run

    run = Run(args.out)
    if recipe.bundle:
        from training.refit import refit

        _print(refit(recipe, args.data, run))
        notify(f"The new model is in {run.bundle}, and its report in {run.report}.")
    else:
        from training.start import fit_recipe

        fit_recipe(recipe, args.data, run)


def _export(args: argparse.Namespace) -> None:
    from training.bundles import copy_bundle, staged_bundle
    from training.export import bundle_of

    bundle = bundle_of(args.folder, args.data)
    with staged_bundle(args.out) as folder:
        copy_bundle(bundle, folder)
    notify(f"The model is in {args.out}. Try it with `dermdesk analyze PHOTO --models {args.out}`.")


def _evaluate(args: argparse.Namespace) -> None:
    from training.bundles import write_manifest
    from training.evaluation.evaluate import evaluate_bundle
    from training.export import bundle_of
    from training.run import Run

    bundle, beside = bundle_of(args.folder, args.data), f"{args.folder.resolve().name}-report"
    out = args.out or (Path(beside) if bundle == args.folder else Run(args.folder).report)
    manifest = evaluate_bundle(bundle, args.data, out, args.split, args.most, args.stress)
    if args.record:
        write_manifest(manifest, bundle)
    for table in result_tables(manifest.results):
        _print(table)
    notify(f"The report is {out / 'report.pdf'}.")


def _ablate(args: argparse.Namespace) -> None:
    from training.ablation import ablate

    for table in ablate(read_recipe(args.recipe, args.set), args.data, args.out, args.seeds):
        _print(table)


def _print(table: ResultTable) -> None:
    lines = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(f"\n{table.title}")
    for cells in lines:
        print(
            "  ".join(cell.ljust(width) for cell, width in zip(cells, widths, strict=True)).rstrip()
        )


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def _parser() -> Parser:
    parser = Parser(
        prog="dermdesk-train", description="Train, evaluate and export DermDesk's models."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    data_help = "a folder of data sets, or one set"

    fit = commands.add_parser("fit", help="train a recipe, or resume its run")
    fit.add_argument("recipe", metavar="RECIPE", help="a built-in recipe's name, or a .toml file")
    fit.add_argument("--max-steps", type=_count, metavar="N", help="stop early, as a trial")
    ablate = commands.add_parser("ablate", help="rerun the papers' ablations on cached features")
    ablate.add_argument("recipe", metavar="RECIPE", nargs="?", default="ablation")
    ablate.add_argument("--seeds", type=_count, default=3, metavar="N")
    for command, run in ((fit, _fit), (ablate, _ablate)):
        command.add_argument("--data", type=Path, required=True, metavar="DIR", help=data_help)
        command.add_argument("--out", type=Path, required=True, metavar="RUN")
        command.add_argument(
            "--set",
            action="append",
            default=[],
            metavar="KEY=VALUE",
            help="override a recipe's setting",
        )
        command.set_defaults(run=run)

    evaluate = commands.add_parser("evaluate", help="measure a run or bundle and write a report")
    evaluate.add_argument("folder", type=Path, metavar="RUN_OR_BUNDLE")
    evaluate.add_argument("--data", type=Path, required=True, metavar="DIR", help=data_help)
    evaluate.add_argument("--out", type=Path, metavar="DIR", help="the report's folder")
    evaluate.add_argument("--split", choices=("test", "validation"), default="test")
    evaluate.add_argument("--most", type=_count, metavar="N", help="at most N cases of each set")
    evaluate.add_argument("--stress", action="store_true", help="add the slow checks of trust")
    evaluate.add_argument("--record", action="store_true", help="keep the results in the manifest")
    evaluate.set_defaults(run=_evaluate)

    export = commands.add_parser("export", help="calibrate a run and write its model bundle")
    export.add_argument("folder", type=Path, metavar="RUN")
    export.add_argument("--out", type=Path, required=True, metavar="BUNDLE")
    export.add_argument("--data", type=Path, metavar="DIR", help="the run's data, if it has moved")
    export.set_defaults(run=_export)
    return parser


def main(argv: list[str] | None = None) -> int:
    # The hub's client reports usage, and transformers lists every weight that a model leaves out.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    return run_command(_parser(), argv)


if __name__ == "__main__":
    sys.exit(main())
