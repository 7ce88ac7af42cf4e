"""Odds ratios from Firth's regression on the indices."""

import math
from dataclasses import dataclass

import numpy as np

from dermdesk.registry.study.features import Features
from dermdesk.stats.estimate import Estimate
from dermdesk.stats.firth import fit_firth, profile_term

# Each term's label, and the step that its odds ratio is for.
_TERMS = {
    "hai": ("HAI, per 10 points", 10),
    "imdi": ("IMDI, per 10 points", 10),
    "bhds": ("BHDS, per 0.1", 0.1),
    "age": ("Age, per 10 years", 10),
    "palpable_adenopathy": ("Palpable adenopathy", 1),
}
INTERACTION = "hai_by_imdi"


@dataclass(frozen=True)
class OddsRatio:
    key: str
    label: str
    cross_fitted: Estimate
    p: float
    # "permutation" for whatever involves an index, else "penalised likelihood ratio".
    p_from: str
    apparent: Estimate


def z_scores(features: Features, outcomes: np.ndarray) -> dict[str, np.ndarray]:
    """Each term's coefficient over its error, for a batch of cross-fitted outcomes."""
    found: dict[str, np.ndarray] = {}
    for columns, x in _designs(features):
        fit = fit_firth(x, outcomes, tolerance=1e-3)
        found |= {key: (fit.model.terms / fit.errors)[:, term] for key, term in columns.items()}
    return found


def odds_ratios(
    cross_fitted: Features, apparent: Features, outcome: np.ndarray, permuted_p: dict[str, float]
) -> tuple[OddsRatio, ...]:
    optimistic = _profiled(apparent, outcome)
    return tuple(
        OddsRatio(
            key,
            "HAI × IMDI, per 10 points of each" if key == INTERACTION else _TERMS[key][0],
            ratio,
            permuted_p.get(key, p),
            "permutation" if key in permuted_p else "penalised likelihood ratio",
            optimistic[key][0],
        )
        for key, (ratio, p) in _profiled(cross_fitted, outcome).items()
    )


def _designs(features: Features) -> list[tuple[dict[str, int], np.ndarray]]:
    """The adjusted model and the interaction model: the terms to report from each, and its x."""
    keys = [key for key in features.keys if key in _TERMS]
    standardiser = features.standardiser()
    centred = standardiser(features.values) * standardiser.spread[..., None, :]
    x = centred[..., [features.keys.index(key) for key in keys]] / [_TERMS[key][1] for key in keys]
    designs = [({key: term for term, key in enumerate(keys, 1)}, x)]
    if "imdi" in keys:
        product = x[..., :1] * x[..., 1:2]
        designs.append(({INTERACTION: 3}, np.concatenate([x[..., :2], product], axis=-1)))
    return designs


def _profiled(features: Features, outcome: np.ndarray) -> dict[str, tuple[Estimate, float]]:
    found = {}
    for columns, x in _designs(features):
        fit = fit_firth(x, outcome)
        for key, term in columns.items():
            found[key] = Estimate(math.nan), math.nan
            if np.ptp(x[:, term - 1]) > 1e-9:
                profile = profile_term(x, outcome, fit, term)
                log = profile.coefficient
                ends = (
                    math.inf if end > 700 else math.exp(end)
                    for end in (log.value, log.low, log.high)
                )
                found[key] = Estimate(*ends), profile.p
    return found
