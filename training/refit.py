"""Refit a bundle's linear heads and calibration on a clinic's cases, leaving its graphs alone."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from dermdesk.errors import InputError
from dermdesk.inference.analyzer import Analyzer
from dermdesk.inference.results import ResultTable, output_name, points
from training.bundles import copy_bundle, credited, seal, staged_bundle, write_manifest
from training.calibration.calibrate import assign_folds, calibrate
from training.calibration.observations import observe
from training.evaluation.evaluate import measure, write_report
from training.evaluation.outcomes import analyse_cases
from training.labels import class_index
from training.recipe import Recipe
from training.run import Run, data_checksums
from training.sampling import recipe_cases, subset

FEWEST_CASES = 50
# The old case mix counts as this many cases, so that no diagnosis becomes impossible.
_OLD_MIX_CASES = 20


def refit(recipe: Recipe, data: Path, run: Run) -> ResultTable:
    """Writes the run's bundle and report. Gives the old and the new model on the test patients."""
    cases = recipe_cases(recipe, data)
    most = recipe.max_steps * recipe.batch_size or None
    fitting = subset(cases, "train", most) + subset(cases, "validation", most)
    test = subset(cases, "test", most)
    if not test or (len(fitting) < FEWEST_CASES and not recipe.max_steps):
        raise InputError(
            f"Refitting needs {FEWEST_CASES} cases to learn from and some patients to test on. "
            f"{data} has {len(fitting)} and {len(test)}."
        )
    old = Analyzer(None if recipe.bundle == "shipped" else Path(recipe.bundle))
    run.begin(recipe, data, data_checksums(cases))
    manifest, (stage,) = old.bundle.manifest, run.lineage()

    classes = [index for case in fitting if (index := class_index(case, manifest.classes)) >= 0]
    mix = _OLD_MIX_CASES * np.array([manifest.case_mix[key] for key in manifest.classes])
    mix += np.bincount(np.array(classes, int), minlength=len(mix))
    draft = replace(
        manifest,
        name=recipe.name,
        trial=manifest.trial or bool(recipe.max_steps),
        data=manifest.data | credited(stage["sets"]),
        recipes=(*manifest.recipes, stage["recipe"]),
        results={},
    )
    observed, folds = (
        observe(old.engine, manifest.size, fitting),
        assign_folds(fitting, [False] * len(fitting)),
    )
    with staged_bundle(run.bundle) as folder:
        copy_bundle(old.bundle.folder, folder)
        seal(*calibrate(draft, old.readout, observed, folds, mix / (mix.sum() or 1)), folder)

    new = Analyzer(run.bundle)
    outcomes = analyse_cases(new, test)
    results = measure(new, outcomes, "test")
    comparison = _comparison(measure(old, analyse_cases(old, test), "test"), results)
    write_manifest(measured := replace(new.bundle.manifest, results=results), run.bundle)
    write_report(measured, outcomes, run.report, comparison)
    return comparison


def _comparison(old: dict[str, Any], new: dict[str, Any]) -> ResultTable:
    rows, cases = [], 0
    for before, after in zip(old["sets"].values(), new["sets"].values(), strict=True):
        cases += after["cases"]
        for key in after["labels"]:
            both = before["labels"][key], after["labels"][key]
            rows.append([f"{output_name(key)}: AUC", *(points(own["auc"]) for own in both)])
        for key in ("melanomas_flagged", "carcinomas_flagged", "benign_unflagged"):
            if key in after["overall"]:
                name = key.replace("_", " ").capitalize()
                rows.append([name, *(points(own["overall"][key]) for own in (before, after))])
    method = f"Percentages with 95% intervals, on {cases} cases of patients whom neither has seen."
    return ResultTable("The old and the new model", method, ["", "Old", "New"], rows)
