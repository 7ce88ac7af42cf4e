"""Every p-value that involves an index, from one set of permutations."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from dermdesk.registry.cohort import Cohort
from dermdesk.registry.crossfit import PermutationTest, Report, areas, permuted_fits
from dermdesk.registry.plan import Plan
from dermdesk.registry.profile import PHENOTYPES
from dermdesk.registry.study.association import INTERACTION, z_scores
from dermdesk.registry.study.features import Features
from dermdesk.stats.resampling import permutation_p

# A fitted index is meant to rise with the risk. These have no expected direction.
_TWO_SIDED = ("bhds", INTERACTION)


@dataclass(frozen=True)
class Permutations:
    hai: PermutationTest
    imdi: PermutationTest | None
    bhds_p: float | None
    phenotype_p: float
    # By term of the Firth models.
    adjusted_p: dict[str, float]
    null_areas: np.ndarray


def permute(cohort: Cohort, plan: Plan, report: Report) -> Permutations:
    batches: dict[str, list[np.ndarray]] = defaultdict(list)
    for fit in permuted_fits(cohort, plan, report):
        outcomes, features = fit.cohort.outcome, Features.of(fit.profile, fit.cohort)
        found = z_scores(features, outcomes)
        found["hai alone"] = areas(outcomes, fit.hai_probability)
        found["phenotype"] = _between_groups(fit.profile.phenotype, outcomes)
        if cohort.blood.keys:
            has_blood = fit.cohort.blood.known
            found["imdi alone"] = areas(outcomes, fit.imdi_probability)
            found["bhds alone"] = areas(outcomes[:, has_blood], fit.profile.bhds[:, has_blood])
        for key, values in found.items():
            batches[key].append(values)
    statistics = {key: np.concatenate(parts) for key, parts in batches.items()}

    def p(key: str, two_sided: bool = False) -> float:
        return permutation_p(statistics[key][0], statistics[key][1:], two_sided)

    patients, blood = len(fit.cohort), bool(cohort.blood.keys)
    return Permutations(
        PermutationTest.of(statistics["hai alone"], patients),
        PermutationTest.of(statistics["imdi alone"], patients) if blood else None,
        p("bhds alone", two_sided=True) if blood else None,
        p("phenotype"),
        {
            key: p(key, key in _TWO_SIDED)
            for key in ("hai", "imdi", *_TWO_SIDED)
            if key in statistics
        },
        statistics["hai alone"][1:],
    )


def _between_groups(phenotype: np.ndarray, outcomes: np.ndarray) -> np.ndarray:
    """Orders the permutations as the chi-squared of phenotype by outcome would."""
    groups = (phenotype == place for place in range(len(PHENOTYPES)))
    return np.sum([(outcomes * own).sum(1) ** 2 / np.maximum(own.sum(1), 1) for own in groups], 0)
