"""`dermdesk registry score`: place patients in a registry."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dermdesk.cli.console import console_progress, print_json
from dermdesk.cli.pdf import save_pdf
from dermdesk.outputs import check_output

if TYPE_CHECKING:
    from dermdesk.registry.score import PatientScore


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("score", help="score patients against a registry")
    parser.add_argument("file", type=Path, metavar="FILE", help="the registry")
    parser.add_argument(
        "--patients", type=Path, required=True, metavar="TABLE", help="the patients to score"
    )
    parser.add_argument(
        "--sentinel-cohort",
        action="store_true",
        help="the registry's patients were selected for a sentinel-node biopsy; "
        "without this, nobody gets a nodal probability",
    )
    parser.add_argument("--map", type=Path, metavar="FILE", help="a saved column map")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--pdf", type=Path, metavar="FILE", help="write a report for each patient")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from dermdesk.cli.registry_read import load_patients, load_registry
    from dermdesk.registry.scoring import Scorer

    if args.pdf:
        check_output(args.pdf, args.file, args.patients, args.map)
    registry = replace(load_registry(args.file, args.map), sentinel_cohort=args.sentinel_cohort)
    patients, progress = load_patients(args.patients, args.map), console_progress()
    scores = Scorer(registry, progress).score(patients, progress)
    progress.report(1)
    if args.pdf:
        from dermdesk.reports.registry_section import registry_report

        save_pdf(registry_report(scores), args.pdf)
    if args.json:
        print_json([score.to_json() for score in scores])
    else:
        print("\n\n".join(map(_as_text, scores)))


def _as_text(score: PatientScore) -> str:
    from dermdesk.reports.registry_patient import (
        DECISION,
        compared_with,
        score_facts,
        similar_table,
    )

    lines = [f"Patient {score.id}{' (synthetic example)' * score.synthetic}", compared_with(score)]
    lines += [f"  {name}: {value}. {meaning}" for name, value, meaning in score_facts(score)]
    for other, (nodes, distance, *_) in zip(score.similar, similar_table(score)[1], strict=True):
        lines.append(f"  Similar: {other.id}, distance {distance}, nodes {nodes.lower()}")
    return "\n".join([*lines, *(f"  Note: {note}" for note in score.warnings), DECISION])
