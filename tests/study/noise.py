"""`python -m tests.study.noise [REGISTRIES]`: how often the study is fooled by pure noise.

Too slow for the suite, which has a short form of it.
"""

import sys

import numpy as np
from scipy.stats import kstest

from dermdesk.example.registry import synthetic_registry
from dermdesk.registry.cohort import Cohort
from dermdesk.registry.nodal_risk import SIGNIFICANCE, NodalModel
from dermdesk.registry.plan import Plan
from dermdesk.registry.profile import Indices
from dermdesk.registry.study.permutations import permute
from dermdesk.registry.study.result import IMDI_SIGNIFICANCE

PERMUTATIONS = 99


def noise(patients, seed):
    return Cohort.of(synthetic_registry(patients, seed, signal=0).frame).for_fitting()


def main(registries=200):
    new, rows, seed = noise(2000, 10**6), [], 0
    while len(rows) < registries:
        seed += 1
        cohort, plan = noise(73, seed), Plan(seed, PERMUTATIONS, workers=1)
        if cohort.why_not_fitted():
            continue
        tests = permute(cohort, plan, lambda _: None)
        model = NodalModel.fit(Indices.fit(cohort).hai.equation, cohort, plan)
        sets = model.limits.sets(model.equation.probability(new.histology))
        covered = [sets[new.outcome == label, label].mean() for label in (0, 1)]
        rows.append([tests.hai.p, tests.imdi.p, tests.adjusted_p["hai"], *covered])
    hai, imdi, adjusted, negative, positive = np.array(rows).T
    for name, p in ("HAI", hai), ("IMDI", imdi), ("HAI's odds ratio", adjusted):
        uniform = kstest(p - 0.5 / (PERMUTATIONS + 1), "uniform").pvalue
        print(f"{name}: p at most 0.05 in {(p <= 0.05).mean():.1%}; uniformity p {uniform:.2f}")
    print(f"Any finding: {((hai <= SIGNIFICANCE) | (imdi <= IMDI_SIGNIFICANCE)).mean():.1%}")
    print(f"New patients covered: {negative.mean():.1%} negative, {positive.mean():.1%} positive")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
