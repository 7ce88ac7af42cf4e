"""HAI and IMDI: ridge logistic equations, scaled to 0–100 on the patients they were fitted to.

Everything here also works on a batch (of permuted outcomes or of bootstrap samples) as the
leading axis, which is what makes a thousand refits cheap.
"""

from dataclasses import dataclass

import numpy as np

from dermdesk.registry.cohort import Inputs
from dermdesk.stats.logistic import LinearModel, fit_ridge
from dermdesk.stats.standardise import Standardiser, sorted_median

PENALTY = 1.0
# The paper's coefficients, on log(1 + value) for thickness and mitoses. Its intercept is left
# out, as the equation only ranks.
_PRINTED_HAI = {
    "breslow_mm": 1.84,
    "mitoses_per_mm2": 1.21,
    "clark_level": 0.67,
    "ulceration": 1.53,
    "lvi": 1.92,
    "vgp": 0.21,
    "nodular": 1.09,
    "satellitosis": 0.43,
}
# Every other component is expected to raise the risk.
_PROTECTIVE = frozenset({"vitamin_d_ng_ml"})


@dataclass(frozen=True)
class Equation:
    """Log-odds of nodal metastasis from imputed, standardised inputs."""

    keys: tuple[str, ...]
    standardiser: Standardiser
    model: LinearModel

    @classmethod
    def fit(cls, inputs: Inputs, outcome: np.ndarray, start: Equation | None = None) -> Equation:
        """`start` is a similar fit. It saves time only: the optimum is unique."""
        standardiser = Standardiser.fit(inputs.values, inputs.discrete)
        terms = None if start is None else start.model.terms
        model = fit_ridge(standardiser(inputs.values), outcome, PENALTY, start=terms)
        return cls(inputs.keys, standardiser, model)

    @classmethod
    def printed_hai(cls, inputs: Inputs) -> Equation:
        standardiser = Standardiser.fit(inputs.values, inputs.discrete)
        slopes = np.array([_PRINTED_HAI[key] for key in inputs.keys]) * standardiser.spread
        return cls(inputs.keys, standardiser, LinearModel(np.r_[0, slopes]))

    def standardised(self, inputs: Inputs) -> np.ndarray:
        return self.standardiser(inputs.only(self.keys).values)

    def log_odds(self, inputs: Inputs) -> np.ndarray:
        return self.model.log_odds(self.standardised(inputs))

    def probability(self, inputs: Inputs) -> np.ndarray:
        return self.model.probability(self.standardised(inputs))

    def refitted_as_one(self, inputs: Inputs, outcome: np.ndarray) -> Equation:
        """The paper's index-only model: a second ridge fit, on the standardised index alone."""
        log_odds = self.log_odds(inputs)
        centre, spread = log_odds.mean(-1, keepdims=True), log_odds.std(-1, keepdims=True) + 1e-12
        start = np.concatenate([centre, spread], axis=-1)
        link = fit_ridge(((log_odds - centre) / spread)[..., None], outcome, PENALTY, start=start)
        slope = link.coefficients / spread
        terms = self.model.terms * slope
        terms[..., :1] += link.terms[..., :1] - slope * centre
        return Equation(self.keys, self.standardiser, LinearModel(terms))

    def against_biology(self) -> tuple[str, ...]:
        """The components whose fitted sign is the opposite of what is known of them."""
        return tuple(
            key
            for key, slope in zip(self.keys, self.model.coefficients, strict=True)
            if (-slope if key in _PROTECTIVE else slope) < -1e-9
        )


@dataclass(frozen=True)
class Index:
    equation: Equation
    # The log-odds that score 0, and how much more score 100.
    floor: np.ndarray
    span: np.ndarray
    # The reference patients' scores, sorted, with NaN last for those who have none.
    reference: np.ndarray

    @classmethod
    def scaled_on(cls, equation: Equation, inputs: Inputs) -> Index:
        ordered = np.sort(_known_log_odds(equation, inputs))
        floor = ordered[..., :1]
        span = np.fmax(np.fmax.reduce(ordered, axis=-1, keepdims=True) - floor, 1e-9)
        return cls(equation, floor, span, _points(ordered, floor, span))

    def score(self, inputs: Inputs) -> np.ndarray:
        """NaN for a patient with none of the components. A new patient may lie outside 0–100."""
        return _points(_known_log_odds(self.equation, inputs), self.floor, self.span)

    @property
    def median(self) -> np.ndarray:
        return sorted_median(self.reference)[..., None]

    def rank(self, scores: np.ndarray, members: bool = False) -> np.ndarray:
        """(rank − 1) / (n − 1) among the reference patients, whom non-members join to be ranked."""
        size = self.reference.shape[-1]
        # Shifting each batch row past the one before lets one search rank them all.
        row = np.arange(self.reference.size // size).reshape(self.floor.shape)
        line = (np.fmin(self.reference, 150) + 200 * row).ravel()
        sought = np.fmin(np.maximum(scores, -1), 101) + 200 * row
        below = (np.searchsorted(line, sought, "left") + np.searchsorted(line, sought, "right")) / 2
        others = (~np.isnan(self.reference)).sum(-1, keepdims=True) - members
        rank = (below - size * row - members / 2) / np.maximum(others, 1)
        return np.where(np.isnan(scores), np.nan, rank)


def _known_log_odds(equation: Equation, inputs: Inputs) -> np.ndarray:
    return np.where(inputs.only(equation.keys).known, equation.log_odds(inputs), np.nan)


def _points(log_odds: np.ndarray, floor: np.ndarray, span: np.ndarray) -> np.ndarray:
    # Rounding keeps patients with the same values tied, whichever way the sums were taken.
    return np.round(100 * (log_odds - floor) / span, 9)
