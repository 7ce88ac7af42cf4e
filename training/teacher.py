"""Model-labelled targets: what a finished model says of the training cases that have no labels."""

from dataclasses import replace
from pathlib import Path

from dermdesk.datasets.case import Case
from dermdesk.errors import InputError
from dermdesk.inference.bundle import READOUT, Bundle, open_bundle
from dermdesk.inference.device import choose_engine
from dermdesk.inference.readout import Readout
from training.calibration.observations import observe
from training.export import bundle_of
from training.labels import TAUGHT, LabelSpace
from training.run import Run


def ask_teacher(teacher: Path, data: Path, cases: list[Case], space: LabelSpace, run: Run) -> None:
    """Keep the teacher's log-odds of each label in the run's folder, unless they are there."""
    if run.holds("taught"):
        return
    bundle = bundle_of(teacher, data)
    manifest = open_bundle(bundle).manifest
    if not space.labels or manifest.labels != space.labels:
        raise InputError(f"The teacher in {teacher} does not give this recipe's labels.")
    unlabelled = [
        replace(case, clinical=None)
        for case in cases
        if case.split == "train" and not space.labelled(case)
    ]
    rows = []
    if unlabelled:
        readout = Readout.load(bundle / READOUT)
        # One view is enough: over thousands of cases, a student averages its noise away.
        engine = choose_engine(Bundle(bundle, replace(manifest, views=1)), readout).engine
        observed = observe(engine, manifest.size, unlabelled)
        rows = readout.labels(observed.labels, observed.summaries).round(3).tolist()
    run.write("taught", {_key(case): row for case, row in zip(unlabelled, rows, strict=True)})


def taught_cases(cases: list[Case], space: LabelSpace, run: Run) -> list[Case]:
    answers, keys = run.read("taught"), [TAUGHT + key for key in space.labels]
    return [
        replace(case, labels=case.labels | dict(zip(keys, row, strict=True)))
        if (row := answers.get(_key(case)))
        else case
        for case in cases
    ]


def _key(case: Case) -> str:
    return f"{case.source}/{case.id}"
