"""Where patients stand on both indices: HAI, IMDI, their discordance and the phenotype."""

from dataclasses import dataclass
from enum import Enum

import numpy as np

from dermdesk.registry.cohort import FEWEST_EVENTS, Cohort
from dermdesk.registry.indices import Equation, Index

_TOO_LITTLE_BLOOD = (
    f"a fit needs blood values from {FEWEST_EVENTS} node-positive and {FEWEST_EVENTS} "
    "node-negative patients"
)


class Phenotype(Enum):
    """A comparison with the registry's medians, which says nothing of absolute risk."""

    BOTH_BELOW = "both below this registry's median"
    HISTOLOGY_DOMINANT = "histology-dominant"
    BIOLOGY_DOMINANT = "biology-dominant"
    BOTH_ABOVE = "both above this registry's median"
    HAI_LOW = "HAI low"
    HAI_HIGH = "HAI high"

    @property
    def label(self) -> str:
        return self.value[0].upper() + self.value[1:]

    @property
    def meaning(self) -> str:
        place = PHENOTYPES.index(self)
        sides = ("at or below", "above")
        hai = f"HAI is {sides[place % 2]} this registry's median"
        return hai if place >= 4 else f"{hai}, and IMDI is {sides[place // 2]} it"


PHENOTYPES = tuple(Phenotype)


@dataclass(frozen=True)
class Profile:
    """One entry for each patient, NaN where there is none."""

    hai: np.ndarray
    imdi: np.ndarray
    bhds: np.ndarray
    # A place in `PHENOTYPES`.
    phenotype: np.ndarray

    def take(self, rows: np.ndarray) -> Profile:
        return Profile(self.hai[rows], self.imdi[rows], self.bhds[rows], self.phenotype[rows])


@dataclass(frozen=True)
class Indices:
    hai: Index
    imdi: Index | None

    @classmethod
    def fit(
        cls, training: Cohort, reference: Cohort | None = None, start: Indices | None = None
    ) -> Indices:
        """Scale, medians and ranks come from `reference`, by default the training patients."""
        reference = training if reference is None else reference
        hai = Equation.fit(
            training.histology, training.outcome, start.hai.equation if start else None
        )
        imdi = None
        if training.blood.keys:
            near = start.imdi.equation if start and start.imdi else None
            equation = Equation.fit(training.blood, training.outcome, near)
            imdi = Index.scaled_on(equation, reference.blood)
        return cls(Index.scaled_on(hai, reference.histology), imdi)

    def profile(self, patients: Cohort, members: bool = False) -> Profile:
        """`members` says that these are the reference patients themselves."""
        hai = self.hai.score(patients.histology)
        imdi = bhds = np.full_like(hai, np.nan)
        pair = np.full_like(hai, 4)
        if self.imdi:
            imdi = self.imdi.score(patients.blood)
            bhds = np.abs(self.hai.rank(hai, members) - self.imdi.rank(imdi, members))
            pair = np.where(np.isnan(imdi), pair, 2 * (imdi > self.imdi.median))
        phenotype = np.where(np.isnan(hai), np.nan, pair + (hai > self.hai.median))
        return Profile(hai, imdi, bhds, phenotype)


@dataclass(frozen=True)
class RegistryIndices:
    """The indices of a whole registry: fitted where that is possible, else the printed HAI."""

    training: Cohort
    # Why `indices.hai` is the printed equation, or "".
    why_not_fitted: str
    why_no_imdi: str
    # None when no two patients differ in their histology.
    indices: Indices | None
    printed: Index | None

    @classmethod
    def fit(cls, cohort: Cohort, start: RegistryIndices | None = None) -> RegistryIndices:
        measured = cohort.histology.take(np.flatnonzero(cohort.histology.known))
        printed = None
        if keys := measured.informative():
            # Thickness stays in even when constant: it marks who has an index at all.
            measured = measured.only(tuple(dict.fromkeys(("breslow_mm", *keys))))
            printed = Index.scaled_on(Equation.printed_hai(measured), measured)
        training = cohort.for_fitting()
        reason = training.why_not_fitted()
        no_imdi = reason or ("" if training.blood.keys else _TOO_LITTLE_BLOOD)
        if not cohort.blood.known.any():
            no_imdi = "the registry has no blood values"
        if reason:
            return cls(
                training, reason, no_imdi, Indices(printed, None) if printed else None, printed
            )
        alike = start and not start.why_not_fitted and _keys(start.training) == _keys(training)
        near = start.indices if start and alike else None
        return cls(training, "", no_imdi, Indices.fit(training, cohort, near), printed)


def _keys(cohort: Cohort) -> tuple[str, ...]:
    return cohort.histology.keys + cohort.blood.keys
