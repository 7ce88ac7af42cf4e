"""Which labels and classes a recipe's network predicts."""

from dataclasses import dataclass

import numpy as np

from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.datasets.case import Case
from dermdesk.datasets.public import ISIC_ATTRIBUTES, TYPICAL
from dermdesk.errors import InputError
from dermdesk.inference.diagnoses import BINARY_CLASSES, DIAGNOSES
from training.recipe import Recipe

MELANOMA = "melanoma"
_NAMED_SETS = {
    "criteria": list(CRITERION_KEYS),
    "attributes": [f"isic_{name}" for name in ISIC_ATTRIBUTES],
}


@dataclass(frozen=True)
class LabelSpace:
    # What the checklist network reports, and those of them that also have a typical form.
    labels: tuple[str, ...] = ()
    graded: tuple[str, ...] = ()
    # The graph's nodes: the labels, and melanoma where the labelled cases have diagnoses.
    nodes: tuple[str, ...] = ()
    # Other labels of the training cases. These only teach the encoder.
    extras: tuple[str, ...] = ()
    classes: tuple[str, ...] = ()

    def labelled(self, case: Case) -> bool:
        return any(key in case.labels for key in self.labels)


def class_index(case: Case, classes: tuple[str, ...]) -> int:
    """-1 when the case's class is unknown or none of these."""
    if classes == BINARY_CLASSES:
        return -1 if case.malignant is None else int(case.malignant)
    return classes.index(case.diagnosis) if case.diagnosis in classes else -1


def label_space(recipe: Recipe, cases: list[Case]) -> LabelSpace:
    """A network never gets an output that `cases`, the training split, cannot teach."""
    keys = {key for case in cases for key in case.labels}
    labels: tuple[str, ...] = ()
    if "checklist" in recipe.heads:
        named = recipe.labels if isinstance(recipe.labels, list) else _NAMED_SETS.get(recipe.labels)
        if not named:
            raise InputError(f"'labels' takes {' or '.join(_NAMED_SETS)}, or a list of columns.")
        if missing := [key for key in named if key not in keys]:
            raise InputError(f"No training case has a label for: {', '.join(missing)}.")
        labels = tuple(named)
    melanoma = any(case.diagnosis == "mel" and case.labels.keys() & labels for case in cases)

    classes: tuple[str, ...] = ()
    if {"dual-track", "probe"} & set(recipe.heads):
        possible = tuple(DIAGNOSES) if recipe.classes == "all" else BINARY_CLASSES
        seen = {class_index(case, possible) for case in cases}
        classes = tuple(key for index, key in enumerate(possible) if index in seen)
        if len(classes) < 2:
            raise InputError("The training cases must have at least two diagnoses.")
    return LabelSpace(
        labels=labels,
        graded=tuple(key for key in labels if TYPICAL + key in keys),
        nodes=labels + (MELANOMA,) * melanoma,
        extras=tuple(sorted(k for k in keys - set(labels) if not k.startswith(TYPICAL))),
        classes=classes,
    )


def label_table(cases: list[Case], labels: tuple[str, ...]) -> np.ndarray:
    """[cases, labels], with NaN for what is unknown."""
    return np.array([[case.labels.get(key, np.nan) for key in labels] for case in cases])
