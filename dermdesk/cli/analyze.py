"""`dermdesk analyze`: one lesion."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.checklist.findings import ALARMS, SITES, Findings
from dermdesk.cli.console import add_models_option, console_progress, load_analyzer, print_json
from dermdesk.cli.pdf import save_pdf
from dermdesk.errors import InputError
from dermdesk.outputs import check_output

if TYPE_CHECKING:
    from dermdesk.inference.assessment import Assessment
    from dermdesk.registry.score import PatientScore

_ANSWERS = {"present": True, "absent": False}


def add_parser(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "analyze",
        help="analyse one lesion's photos",
        description="The 7-point checklist and a diagnosis estimate for one lesion.",
    )
    parser.add_argument("dermoscopic", type=Path, metavar="DERMOSCOPIC", help="dermoscopic photo")
    parser.add_argument("--clinical", type=Path, metavar="IMAGE", help="an ordinary close-up")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        dest="answers",
        metavar="CRITERION=present|absent",
        help=f"confirm or overrule a criterion: {', '.join(CRITERION_KEYS)}",
    )
    parser.add_argument(
        "--alarm",
        action="append",
        default=[],
        choices=ALARMS,
        metavar="SIGN",
        help=f"a sign that makes any lesion suspicious: {', '.join(ALARMS)}",
    )
    parser.add_argument("--site", choices=SITES, metavar="SITE", help=", ".join(SITES))
    add_models_option(parser)
    parser.add_argument("--json", action="store_true", help="print only JSON")
    parser.add_argument("--pdf", type=Path, metavar="FILE", help="write the case report")
    part = parser.add_argument_group("the report's registry part, as in `registry score`")
    part.add_argument("--registry", type=Path, metavar="FILE", help="the registry")
    part.add_argument("--patient", type=Path, metavar="TABLE", help="this patient's one row")
    part.add_argument("--sentinel-cohort", action="store_true", help="allow a nodal probability")
    part.add_argument("--map", type=Path, metavar="FILE", help="a saved column map")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    findings = Findings(_criteria(args.answers), frozenset(args.alarm), args.site)
    compared = any((args.registry, args.patient, args.sentinel_cohort, args.map))
    if compared and not (args.registry and args.patient and args.pdf):
        raise InputError("The report's registry part needs --registry, --patient and --pdf.")
    if args.pdf:
        check_output(
            args.pdf, args.dermoscopic, args.clinical, args.registry, args.patient, args.map
        )

    from dermdesk.imaging.photo import read_photo
    from dermdesk.imaging.preprocess import ANALYSIS_SIDE

    dermoscopic = read_photo(args.dermoscopic, ANALYSIS_SIDE)
    clinical = read_photo(args.clinical, ANALYSIS_SIDE) if args.clinical else None
    score = _registry_score(args) if compared else None
    if score and score.synthetic and not dermoscopic.synthetic:
        raise InputError("The synthetic registry cannot be part of a real lesion's report.")

    from dermdesk.inference.assessment import assess

    analysis = load_analyzer(args).analyze(dermoscopic, clinical)
    assessment = assess(analysis.prediction, findings)
    if args.pdf:
        from dermdesk.reports.case import Case, case_report

        case = Case(assessment, dermoscopic, clinical, analysis.evidence, score)
        save_pdf(case_report(case), args.pdf)
    if args.json:
        print_json(assessment.to_json())
    else:
        print(*_describe(assessment, dermoscopic.synthetic), sep="\n")


def _criteria(settings: list[str]) -> dict[str, bool]:
    answers: dict[str, bool] = {}
    for setting in settings:
        key, _, answer = (part.strip().lower() for part in setting.partition("="))
        if key not in CRITERION_KEYS:
            raise InputError(f"--set {setting}: the criteria are {', '.join(CRITERION_KEYS)}.")
        if answer not in _ANSWERS:
            raise InputError(f"--set {setting}: write {key}=present or {key}=absent.")
        if answers.setdefault(key, _ANSWERS[answer]) != _ANSWERS[answer]:
            raise InputError(f"--set gives {key} as both present and absent.")
    return answers


def _registry_score(args: argparse.Namespace) -> PatientScore:
    from dermdesk.cli.registry_read import load_patients, load_registry
    from dermdesk.registry.scoring import Scorer

    patients, progress = load_patients(args.patient, args.map), console_progress()
    if len(patients) != 1:
        raise InputError(f"{args.patient.name} holds {len(patients)} patients. A report takes one.")
    registry = replace(load_registry(args.registry, args.map), sentinel_cohort=args.sentinel_cohort)
    return Scorer(registry, progress).score(patients, progress)[0]


def _describe(assessment: Assessment, synthetic: bool) -> list[str]:
    from dermdesk.reports import wording

    prediction = assessment.prediction
    lines = [wording.SYNTHETIC] * synthetic + [assessment.headline]
    lines += [f"  {sentence}" for sentence in (*assessment.reasons, *assessment.warnings)]
    if any(line.source for line in assessment.lines):
        lines += ["", f"{'Criterion':<30}{'Answer':<14}{'Decided by':<12}Model"]
        lines += [
            f"{line.criterion.name:<30}{wording.answer(line.present):<14}"
            f"{wording.decided_by(line):<12}{wording.models_answer(line)}"
            for line in assessment.lines
        ]
    for pairs in wording.scores(assessment), wording.estimates(prediction):
        lines += [""] * bool(pairs) + [f"{name:<44}{value}" for name, value in pairs]
    return [*lines, "", *wording.about_model(prediction), wording.RESEARCH_USE]
