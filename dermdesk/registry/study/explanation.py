"""What drives the integrated model: SHAP values, their stability, and a forest's opinion."""

import math
from dataclasses import dataclass

import numpy as np

from dermdesk.registry.cohort import Cohort
from dermdesk.registry.plan import Plan
from dermdesk.registry.study.features import Features, variables_of
from dermdesk.stats.firth import fit_firth
from dermdesk.stats.groups import Quartiles
from dermdesk.stats.resampling import subsample
from dermdesk.stats.standardise import Standardiser
from dermdesk.stats.tree_ensembles import forest


@dataclass(frozen=True)
class Driver:
    variable: str
    cross_fitted_mean_abs_shap: float
    # The rest is apparent: the indices have seen these patients' outcomes.
    mean_abs_shap: float
    share: float
    shap_if_positive: Quartiles | None
    shap_if_negative: Quartiles | None
    # Over the bootstrap samples.
    first: float
    top_three: float
    top_five: float
    rank: Quartiles | None


@dataclass(frozen=True)
class Explanation:
    # The strongest first.
    drivers: tuple[Driver, ...]
    # NaN with three variables or fewer, which always are the top three.
    esi: float
    forest_importance: dict[str, float]
    # (analysed patients, drivers), in log-odds.
    shap: np.ndarray


def shap_values(features: Features, outcome: np.ndarray) -> np.ndarray:
    """(patients, variables). Exact for a linear model: slope times distance from the mean."""
    x = features.standardised()
    slopes = fit_firth(x, outcome, tolerance=1e-3).model.coefficients
    return (x * slopes[..., None, :]) @ variables_of(features.keys)[1]


def mcrs(analysed: Features, outcome: np.ndarray, everyone: Features) -> np.ndarray:
    """The integrated model's linear predictor for everyone with an HAI, from 0 to 100."""
    standardiser = analysed.standardiser()
    model = fit_firth(standardiser(analysed.values), outcome).model
    log_odds = model.log_odds(standardiser(everyone.values))
    log_odds[np.isnan(everyone.values[:, 0])] = np.nan
    log_odds -= np.nanmin(log_odds)
    return 100 * log_odds / max(np.nanmax(log_odds), 1e-9)


def explain(
    cohort: Cohort, apparent: Features, cross_fitted: Features, resampled: np.ndarray, plan: Plan
) -> Explanation:
    """`resampled` is each bootstrap sample's mean absolute SHAP values."""
    outcome, (variables, _) = cohort.outcome, variables_of(apparent.keys)
    shap = shap_values(apparent, outcome)
    sizes, honest = np.abs(shap).mean(0), np.abs(shap_values(cross_fitted, outcome)).mean(0)
    ranks = 1.0 + np.argsort(np.argsort(-resampled, kind="stable"))
    order = np.argsort(-sizes, kind="stable")
    drivers = tuple(
        Driver(
            variables[place],
            float(honest[place]),
            float(sizes[place]),
            float(sizes[place] / max(sizes.sum(), 1e-12)),
            Quartiles.of(shap[outcome == 1, place]),
            Quartiles.of(shap[outcome == 0, place]),
            first=float((ranks[:, place] == 1).mean()),
            top_three=float((ranks[:, place] <= 3).mean()),
            top_five=float((ranks[:, place] <= 5).mean()),
            rank=Quartiles.of(ranks[:, place]),
        )
        for place in order
    )
    esi = stability_index(ranks <= 3) if len(variables) > 3 else math.nan
    return Explanation(drivers, esi, _forest_importance(cohort, cross_fitted, plan), shap[:, order])


def stability_index(in_top_three: np.ndarray) -> float:
    """The mean Jaccard overlap over all pairs of samples."""
    chosen = in_top_three.astype(float)
    shared = (chosen @ chosen.T)[np.triu_indices(len(chosen), 1)]
    return float((shared / (6 - shared)).mean())


def _forest_importance(cohort: Cohort, cross_fitted: Features, plan: Plan) -> dict[str, float]:
    layers = cohort.histology, cohort.blood
    raw = (Standardiser.fit(layer.values, layer.discrete)(layer.values) for layer in layers)
    x = np.hstack([cross_fitted.standardised(), *raw])
    rows = subsample(cohort.outcome, plan.most_resampled, plan.rng("learners"))
    trees = forest(x[rows], cohort.outcome[rows], plan.trees, plan.learner_seed)
    shares = np.sum([tree.feature_importances_ for tree in trees], axis=0)
    shares /= shares.sum() or 1
    variables, summing = variables_of(cross_fitted.keys + layers[0].keys + layers[1].keys)
    importance = zip(variables, (shares @ summing).tolist(), strict=True)
    return dict(sorted(importance, key=lambda pair: -pair[1]))
