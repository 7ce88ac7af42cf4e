"""Held-out indices and probabilities, for the true outcome and for permuted ones."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from dermdesk.registry.cohort import Cohort, Inputs
from dermdesk.registry.indices import Equation
from dermdesk.registry.plan import Plan
from dermdesk.registry.profile import Indices, Profile
from dermdesk.stats.discrimination import roc_auc
from dermdesk.stats.estimate import Estimate, percentile_estimate
from dermdesk.stats.resampling import batches, permutation_p, permuted, splits, subsample

# Told what share of one step is done. It may raise `Cancelled`.
Report = Callable[[float], None]

# Outcomes in one batch: enough to hide Python's overhead, few enough to stay in the cache.
_BATCH = 60_000
# A true p above 0.05 looks this small about once in 30,000 runs.
_SETTLED = 0.005


@dataclass(frozen=True)
class CrossFit:
    """Each patient's values from a fit without them: (outcomes, patients) arrays."""

    cohort: Cohort
    profile: Profile
    hai_probability: np.ndarray
    imdi_probability: np.ndarray


@dataclass(frozen=True)
class PermutationTest:
    p: float
    auc: float
    # The mean and the middle 95% of the permuted outcomes' AUCs.
    null_auc: Estimate
    null_95th_percentile: float
    permutations: int
    patients: int

    @classmethod
    def of(cls, areas: np.ndarray, patients: int) -> PermutationTest:
        """The first area is the true outcome's."""
        null = areas[1:]
        return cls(
            permutation_p(areas[0], null),
            float(areas[0]),
            percentile_estimate(null.mean(), null),
            float(np.percentile(null, 95)),
            len(null),
            patients,
        )


def held_out_probability(
    inputs: Inputs, outcome: np.ndarray, repeats: list[np.ndarray]
) -> np.ndarray:
    """Of the index-only model, averaged over the repeats."""
    start, total = Equation.fit(inputs, outcome), np.zeros(len(outcome))
    for fold_of in repeats:
        for train, test in splits(fold_of):
            training = inputs.take(train), outcome[train]
            model = Equation.fit(*training, start).refitted_as_one(*training)
            total[test] += model.probability(inputs.take(test))
    return total / len(repeats)


def permuted_fits(cohort: Cohort, plan: Plan, report: Report) -> Iterator[CrossFit]:
    """The whole cross-validation for each outcome, in batches. The very first is the true one."""
    rng = plan.rng("permutations")
    cohort = cohort.take(subsample(cohort.outcome, plan.most_resampled, rng))
    fold_of = plan.folds(cohort.outcome)[0]
    # Stratified folds have seen the outcome. Shuffling within them keeps them stratified, and so
    # keeps the true outcome exchangeable with the permuted ones.
    blocks = np.zeros_like(fold_of) if plan.leaves_one_out(len(cohort)) else fold_of
    outcomes = np.vstack([cohort.outcome, permuted(cohort.outcome, blocks, plan.permutations, rng)])
    parts = batches(len(outcomes), max(_BATCH // len(cohort), 2))
    for number, part in enumerate(parts):

        def report_part(done: float, before: int = number) -> None:
            report((before + done) / len(parts))

        batch = replace(cohort, outcome=outcomes[part])
        yield _cross_fit(batch, fold_of, plan.workers, report_part)


def areas(outcomes: np.ndarray, scores: np.ndarray) -> np.ndarray:
    return np.array([roc_auc(*pair).value for pair in zip(outcomes, scores, strict=True)])


def hai_permutation_test(
    cohort: Cohort, plan: Plan, report: Report, settle_early: bool = False
) -> PermutationTest:
    """The study's test of HAI alone. With `settle_early`, it stops once HAI has clearly passed."""
    found = []
    for fit in permuted_fits(replace(cohort, blood=cohort.blood.only(())), plan, report):
        found.append(areas(fit.cohort.outcome, fit.hai_probability))
        test = PermutationTest.of(np.concatenate(found), len(fit.cohort))
        if settle_early and test.p <= _SETTLED:
            break
    return test


def _cross_fit(cohort: Cohort, fold_of: np.ndarray, workers: int, report: Report) -> CrossFit:
    held_out = np.full((6, *cohort.outcome.shape), np.nan)

    def fit_fold(split: tuple[np.ndarray, np.ndarray]) -> None:
        train, test = split
        training, patients = cohort.take(train), cohort.take(test)
        indices = Indices.fit(training, start=start)
        found = indices.profile(patients)
        held_out[:4, :, test] = found.hai, found.imdi, found.bhds, found.phenotype
        model = indices.hai.equation.refitted_as_one(training.histology, training.outcome)
        held_out[4][:, test] = model.probability(patients.histology)
        if indices.imdi:
            model = indices.imdi.equation.refitted_as_one(training.blood, training.outcome)
            held_out[5][:, test] = model.probability(patients.blood)

    # The matrices are small: BLAS's own threads would only wait for each other.
    with threadpool_limits(1, "blas"):
        start = Indices.fit(cohort)
        pool = ThreadPoolExecutor(workers, "fold")
        try:
            for done, _ in enumerate(pool.map(fit_fold, splits(fold_of)), 1):
                report(done / (fold_of.max() + 1))
        finally:
            pool.shutdown(cancel_futures=True)
    return CrossFit(cohort, Profile(*held_out[:4]), held_out[4], held_out[5])
