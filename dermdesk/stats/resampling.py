"""Folds, subsamples, bootstrap samples and permutations, all keeping the classes' shares."""

from collections.abc import Iterator

import numpy as np

# A subsample keeps this many of a rare class even when its share would give fewer.
_FEWEST_OF_A_CLASS = 50


def stratified_folds(outcome: np.ndarray, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold number."""
    shuffled = rng.permutation(len(outcome))
    dealt = shuffled[np.argsort(outcome[shuffled], kind="stable")]
    fold_of = np.empty(len(outcome), int)
    fold_of[dealt] = np.arange(len(outcome)) % folds
    return fold_of


def splits(fold_of: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The training rows and the held-out rows of each fold."""
    for fold in range(fold_of.max() + 1):
        yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)


def subsample(outcome: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    """About `most` rows in their order, or all of them when there are no more."""
    if len(outcome) <= most:
        return np.arange(len(outcome))
    kept = []
    for rows in _groups(outcome):
        share = round(len(rows) * most / len(outcome))
        kept.append(rng.choice(rows, max(share, min(len(rows), _FEWEST_OF_A_CLASS)), replace=False))
    return np.sort(np.concatenate(kept))


def bootstrap_rows(outcome: np.ndarray, samples: int, rng: np.random.Generator) -> np.ndarray:
    """(samples, rows), drawn within each class so that no sample lacks one."""
    drawn = np.empty((samples, len(outcome)), int)
    for rows in _groups(outcome):
        drawn[:, rows] = rng.choice(rows, (samples, len(rows)))
    return drawn


def permuted(
    outcome: np.ndarray, blocks: np.ndarray, count: int, rng: np.random.Generator
) -> np.ndarray:
    """(count, rows) outcomes, shuffled only among the rows of one block."""
    shuffled = np.tile(outcome, (count, 1))
    for rows in _groups(blocks):
        shuffled[:, rows] = rng.permuted(shuffled[:, rows], axis=1)
    return shuffled


def permutation_p(observed: float, null: np.ndarray, two_sided: bool = False) -> float:
    """How often chance reaches the observed value, counting the observed one itself."""
    above = (1 + np.sum(null >= observed - 1e-9)) / (1 + len(null))
    below = (1 + np.sum(null <= observed + 1e-9)) / (1 + len(null))
    return float(min(1, 2 * min(above, below)) if two_sided else above)


def batches(count: int, size: int) -> list[slice]:
    """Cuts `count` things into runs of at most `size`, to bound memory."""
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def _groups(labels: np.ndarray) -> list[np.ndarray]:
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]
