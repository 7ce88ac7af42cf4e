"""Evaluate a bundle on a folder of sets, and write the report."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from dermdesk.datasets.catalog import SOURCES, read_cases
from dermdesk.errors import InputError
from dermdesk.inference.analyzer import Analyzer
from dermdesk.inference.card import model_card
from dermdesk.inference.manifest import Manifest
from dermdesk.inference.results import ResultTable
from dermdesk.outputs import write_output
from dermdesk.tables.safe_csv import csv_file
from training.evaluation.measures import measure_set
from training.evaluation.outcomes import Outcome, analyse_cases, by_source
from training.evaluation.report import evaluation_pdf
from training.evaluation.stress import stress
from training.labels import class_index
from training.sampling import subset

_TRIAL_CASES = 40


def evaluate_bundle(
    bundle: Path, data: Path, out: Path, split: str, most: int | None, with_stress: bool
) -> Manifest:
    """The bundle's manifest with the results in it. `most` limits the cases of each set."""
    analyzer = Analyzer(bundle)
    manifest = analyzer.bundle.manifest
    cases = [
        case
        for case in read_cases(data)
        if case.labels.keys() & manifest.labels
        or class_index(case, manifest.classes) >= 0
        or (manifest.checklist and case.diagnosis)
    ]
    chosen = subset(cases, split, most or (_TRIAL_CASES if manifest.trial else None))
    if not chosen:
        raise InputError(f"{data} has no {split} case with a label that this model gives.")
    outcomes = analyse_cases(analyzer, chosen)
    results = measure(analyzer, outcomes, split)
    # Written before the slow checks too, so that stopping them loses nothing else.
    write_report(manifest := replace(manifest, results=results), outcomes, out)
    if with_stress:
        results = results | {"stress": stress(analyzer, outcomes, subset(cases, "train"))}
        write_report(manifest := replace(manifest, results=results), outcomes, out)
    return manifest


def measure(analyzer: Analyzer, outcomes: list[Outcome], split: str) -> dict[str, Any]:
    sets = {
        source: {"title": SOURCES[source].title} | measure_set(own, analyzer.bundle.manifest)
        for source, own in by_source(outcomes).items()
    }
    return {"split": split, "graph": analyzer.precision, "sets": sets}


def write_report(
    manifest: Manifest, outcomes: list[Outcome], out: Path, first: ResultTable | None = None
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    keys = list(dict.fromkeys(key for outcome in outcomes for key in outcome.estimates()))
    rows = [
        [
            o.case.source,
            o.case.id,
            o.case.diagnosis,
            o.assessment.headline,
            *map(o.estimates().get, keys),
        ]
        for o in outcomes
    ]
    write_output(
        out / "predictions.csv", csv_file(["set", "id", "diagnosis", "headline", *keys], rows)
    )
    write_output(out / "results.json", json.dumps(manifest.results, indent=1).encode())
    write_output(out / "model-card.md", model_card(manifest).encode())
    write_output(
        out / "report.pdf", evaluation_pdf(manifest, manifest.results, outcomes, first).data
    )
