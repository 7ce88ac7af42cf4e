"""How much resampling a study does, and where its random numbers come from."""

import zlib
from dataclasses import dataclass

import numpy as np

from dermdesk.stats.resampling import stratified_folds

FOLDS = 5


@dataclass(frozen=True)
class Plan:
    seed: int = 0
    permutations: int = 1000
    bootstraps: int = 1000
    cluster_bootstraps: int = 100
    repeats: int = 5
    trees: int = 100
    # Above this many patients, repeated k-fold replaces leave-one-out.
    most_left_out: int = 300
    # Above this many, refitting a thousand times and the non-linear models use a subsample.
    most_resampled: int = 5000
    # Clustering needs every pairwise distance.
    most_clustered: int = 600
    workers: int = 2

    def rng(self, purpose: str) -> np.random.Generator:
        """Each analysis has its own stream, so that none changes with what ran before it."""
        return np.random.default_rng([self.seed % 2**64, zlib.crc32(purpose.encode())])

    @property
    def learner_seed(self) -> int:
        return int(self.rng("scikit-learn").integers(2**31))

    def leaves_one_out(self, patients: int) -> bool:
        return patients <= self.most_left_out

    def k_fold(self, outcome: np.ndarray) -> list[np.ndarray]:
        """Each patient's fold, for each repeat."""
        rng = self.rng("folds")
        return [stratified_folds(outcome, FOLDS, rng) for _ in range(self.repeats)]

    def folds(self, outcome: np.ndarray) -> list[np.ndarray]:
        """The repeats that give the study's held-out predictions."""
        if self.leaves_one_out(len(outcome)):
            return [np.arange(len(outcome))]
        return self.k_fold(outcome)
