"""What the integrated models see: the three indices and the clinical variables."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dermdesk.registry.cohort import Cohort, label, source_field
from dermdesk.registry.profile import Indices, Profile
from dermdesk.stats.resampling import splits
from dermdesk.stats.standardise import Standardiser

INDEX_NAMES = {"hai": "HAI", "imdi": "IMDI", "bhds": "BHDS"}


@dataclass(frozen=True)
class Features:
    keys: tuple[str, ...]
    # (patients, keys) or (batch, patients, keys), with NaN for unknown.
    values: np.ndarray
    discrete: list[int]

    @classmethod
    def of(cls, profile: Profile, patients: Cohort) -> Features:
        names = tuple(INDEX_NAMES) if patients.blood.keys else ("hai",)
        indices = np.stack([getattr(profile, name) for name in names], axis=-1)
        clinical = patients.clinical
        tiled = np.broadcast_to(clinical.values, (*indices.shape[:-1], len(clinical.keys)))
        discrete = [len(names) + place for place in clinical.discrete]
        return cls(names + clinical.keys, np.concatenate([indices, tiled], axis=-1), discrete)

    def standardiser(self) -> Standardiser:
        return Standardiser.fit(self.values, self.discrete)

    def standardised(self) -> np.ndarray:
        return self.standardiser()(self.values)


def variables_of(keys: tuple[str, ...]) -> tuple[list[str], np.ndarray]:
    """The variables' names, and the (keys, variables) matrix that sums the columns of each."""
    names = [INDEX_NAMES.get(key) or label(source_field(key)) for key in keys]
    variables = list(dict.fromkeys(names))
    return variables, (np.array(names)[:, None] == np.array(variables)).astype(float)


@dataclass(frozen=True)
class Fold:
    """Everything here was learned from `training` alone."""

    repeat: int
    rows: np.ndarray
    training: Cohort
    held_out: Cohort
    indices: Indices
    training_profile: Profile
    held_out_profile: Profile
    training_x: np.ndarray
    held_out_x: np.ndarray


def fitted_folds(cohort: Cohort, repeats: list[np.ndarray]) -> Iterator[Fold]:
    start = Indices.fit(cohort)
    for repeat, fold_of in enumerate(repeats):
        for train, test in splits(fold_of):
            training, held_out = cohort.take(train), cohort.take(test)
            indices = Indices.fit(training, start=start)
            profiles = indices.profile(training, members=True), indices.profile(held_out)
            features = Features.of(profiles[0], training)
            standardiser = features.standardiser()
            x = (
                standardiser(features.values),
                standardiser(Features.of(profiles[1], held_out).values),
            )
            yield Fold(repeat, test, training, held_out, indices, *profiles, *x)
