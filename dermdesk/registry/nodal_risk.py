"""A new patient's nodal probability, and the conditions under which one is given at all."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dermdesk.registry.cohort import Cohort, Inputs
from dermdesk.registry.crossfit import held_out_probability
from dermdesk.registry.indices import PENALTY, Equation
from dermdesk.registry.plan import Plan
from dermdesk.stats.conformal import ConformalLimits
from dermdesk.stats.estimate import Z95, Estimate
from dermdesk.stats.logistic import covariance, sigmoid
from dermdesk.stats.recalibration import Calibration
from dermdesk.stats.resampling import stratified_folds, subsample

SIGNIFICANCE = 0.05
CALIBRATION_SLOPES = (0.5, 2.0)
MOST_ICI = 0.1
NOT_SENTINEL = (
    "the registry is not marked as a sentinel-biopsy cohort, so its rates may be far from this "
    "patient's"
)
_CONFORMAL_FOLDS = 10
_MOST_CONFORMAL = 2000


def well_calibrated(calibration: Calibration) -> bool:
    low, high = CALIBRATION_SLOPES
    return low <= calibration.slope.value <= high and calibration.ici <= MOST_ICI


def why_unproven(permutation_p: float, calibration: Calibration) -> str:
    """Why the HAI model's held-out results do not earn a probability, or ""."""
    if permutation_p > SIGNIFICANCE:
        return (
            f"HAI does no better than chance in the registry (permutation p = {permutation_p:.2f})"
        )
    if not well_calibrated(calibration):
        return (
            "HAI's held-out probabilities do not match the registry's nodal rates well enough "
            f"(calibration slope {calibration.slope.value:.2f}, mean error {calibration.ici:.0%})"
        )
    return ""


@dataclass(frozen=True)
class NodalModel:
    """The study's HAI-only model, fitted on every patient."""

    equation: Equation
    covariance: np.ndarray
    limits: ConformalLimits

    @classmethod
    def fit(cls, hai: Equation, training: Cohort, plan: Plan) -> NodalModel:
        inputs, outcome = training.histology, training.outcome
        equation = hai.refitted_as_one(inputs, outcome)
        sizes = [float(np.linalg.norm(each.model.coefficients)) for each in (equation, hai)]
        spread = covariance(hai.standardised(inputs), hai.model, PENALTY)
        # The second fit stretches the index, and its uncertainty with it.
        spread *= max(1.0, sizes[0] / max(sizes[1], 1e-12)) ** 2
        rng = plan.rng("conformal")
        rows = subsample(outcome, _MOST_CONFORMAL, rng)
        folds = stratified_folds(outcome[rows], _CONFORMAL_FOLDS, rng)
        held_out = held_out_probability(inputs.take(rows), outcome[rows], [folds])
        return cls(equation, spread, ConformalLimits.fit(outcome[rows], held_out))

    def predict(self, patient: Inputs) -> tuple[Estimate, tuple[str, ...]]:
        """One patient's probability with its 95% interval, and their conformal set."""
        terms = np.r_[1, self.equation.standardised(patient)[0]]
        reach = Z95 * np.sqrt(terms @ self.covariance @ terms)
        risk = sigmoid(terms @ self.equation.model.terms + np.array([0, -reach, reach]))
        return Estimate(*risk.tolist()), conformal_labels(self.limits.sets(risk[:1])[0])


def conformal_labels(holds: Iterable[bool]) -> tuple[str, ...]:
    return tuple(name for name, held in zip(("negative", "positive"), holds, strict=True) if held)
