"""The headline's thresholds."""

import numpy as np

from dermdesk.datasets.case import Case
from dermdesk.inference.diagnoses import CARCINOMAS

SENSITIVITY = 0.95
_CAUGHT = {"carcinoma": CARCINOMAS, "melanoma": ("mel",)}


def catching(probabilities: np.ndarray) -> float | None:
    """The highest threshold that a new cancer reaches with 95% probability.

    None under 19 cancers, where even the lowest of them does not promise that.
    """
    rank = int((1 - SENSITIVITY) * (len(probabilities) + 1) + 1e-9)
    return float(np.sort(probabilities)[rank - 1]) if rank else None


def headline_thresholds(
    cases: list[Case], variants: list[dict[str, np.ndarray]], otherwise: dict[str, float]
) -> dict[str, float]:
    """Thresholds that hold in each variant of held-out estimates: with and without a close-up.

    A model that tells no diagnoses apart gets one threshold, which catches both kinds of cancer.
    Too few cancers leave the threshold in `otherwise`, or one that flags every lesion.
    """
    diagnoses = np.array([case.diagnosis or "" for case in cases])
    groups = {name: np.isin(diagnoses, keys) for name, keys in _CAUGHT.items()}
    targets = {name: [group] for name, group in groups.items() if name in variants[0]}
    if not targets and "malignant" in variants[0]:
        targets = {"malignant": [*groups.values(), np.array([bool(c.malignant) for c in cases])]}
    fitted: dict[str, float] = {}
    for name, own in targets.items():
        scores = (_still_to_catch(variant, name, fitted) for variant in variants)
        found = [catching(score[group]) for score in scores for group in own]
        if known := [threshold for threshold in found if threshold is not None]:
            fitted[name] = min(known)
    return {name: fitted.get(name, otherwise.get(name, 0.0)) for name in reversed(targets)}


def _still_to_catch(
    variant: dict[str, np.ndarray], name: str, fitted: dict[str, float]
) -> np.ndarray:
    """A melanoma that is flagged as a carcinoma need not pull the melanoma threshold down."""
    scores = variant[name]
    for other, threshold in fitted.items():
        scores = np.where(variant[other] >= threshold, scores.max(), scores)
    return scores
