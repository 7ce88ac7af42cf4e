"""Score patients against a registry."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dermdesk.errors import InputError
from dermdesk.progress import Progress
from dermdesk.registry.cautions import (
    clinical_cautions,
    index_cautions,
    limit_caution,
    out_of_range,
)
from dermdesk.registry.cohort import Cohort, Inputs, describe, label
from dermdesk.registry.crossfit import hai_permutation_test, held_out_probability
from dermdesk.registry.indices import Index
from dermdesk.registry.nodal_risk import NOT_SENTINEL, NodalModel, why_unproven
from dermdesk.registry.plan import Plan
from dermdesk.registry.profile import PHENOTYPES, RegistryIndices
from dermdesk.registry.registry import NUMBERED_ID_PREFIX, Registry
from dermdesk.registry.score import Contribution, IndexScore, PatientScore, SimilarPatient
from dermdesk.registry.similar import (
    COMPARED,
    Neighbourhood,
    compared_values,
    nearest,
    spread_over,
)
from dermdesk.registry.staging import t_category
from dermdesk.stats.recalibration import assess_calibration

SIMILAR_PATIENTS = 5
_UNUSUAL_PERCENTILE = 95


@dataclass(frozen=True)
class _Reference:
    """What is learned from the registry's patients, or from all but one of them."""

    fitted: RegistryIndices
    nodal: NodalModel | None
    neighbourhood: Neighbourhood


class Scorer:
    """Fit once, which for a sentinel cohort includes its permutation test, then score anyone."""

    def __init__(
        self, registry: Registry, progress: Progress | None = None, plan: Plan | None = None
    ) -> None:
        self.registry = registry
        self._plan = plan or Plan()
        self._cohort = Cohort.of(registry.frame)
        self._columns, self._limits = _columns(registry.frame), _thickness_limits(registry)
        self._row_of = {name: row for row, name in enumerate(self._columns["id"])}
        fitted = RegistryIndices.fit(self._cohort)
        # Why nobody gets a nodal probability from this registry, or "".
        self.why_no_probability = self._judge(fitted, progress or Progress())
        self._whole = self._reference(fitted, compared_values(registry.frame))
        near = self._whole.neighbourhood
        typical = near.remoteness(spread_over(near.values, 500))
        self._unusual_from = np.percentile(typical, _UNUSUAL_PERCENTILE)

    def score(self, patients: Registry, progress: Progress | None = None) -> list[PatientScore]:
        """A patient whose id is in the registry is scored without their own row."""
        if self.registry.synthetic and not patients.synthetic:
            raise InputError(
                "This registry is a synthetic example, and cannot score a real patient. "
                "Open your own registry first."
            )
        cohort, compared = Cohort.of(patients.frame), compared_values(patients.frame)
        columns, limits = _columns(patients.frame), _thickness_limits(patients)
        scores = []
        for row, name in enumerate(columns["id"]):
            if progress:
                progress.report(row / len(patients), f"Patient {row + 1} of {len(patients)}")
            patient, values = cohort.take(np.array([row])), _known(columns, row)
            score = self._score(name, values, patient, compared[row], limits.get(row))
            scores.append(replace(score, synthetic=patients.synthetic))
        return scores

    def _judge(self, fitted: RegistryIndices, progress: Progress) -> str:
        if fitted.why_not_fitted or not self.registry.sentinel_cohort:
            return fitted.why_not_fitted or NOT_SENTINEL
        training, outcome = fitted.training, fitted.training.outcome
        test = hai_permutation_test(
            training,
            self._plan,
            lambda done: progress.report(done, "Testing HAI against chance"),
            settle_early=True,
        )
        held_out = held_out_probability(training.histology, outcome, self._plan.folds(outcome))
        return why_unproven(test.p, assess_calibration(outcome, held_out))

    def _reference(self, fitted: RegistryIndices, compared: np.ndarray) -> _Reference:
        nodal = None
        if fitted.indices and not (self.why_no_probability or fitted.why_not_fitted):
            nodal = NodalModel.fit(fitted.indices.hai.equation, fitted.training, self._plan)
        return _Reference(fitted, nodal, Neighbourhood.of(compared))

    def _own_row(self, name: str, compared: np.ndarray) -> int | None:
        row = self._row_of.get(name)
        if row is None or not name.startswith(NUMBERED_ID_PREFIX):
            return row
        same = np.array_equal(self._whole.neighbourhood.values[row], compared, equal_nan=True)
        return row if same else None

    def _without(self, row: int) -> _Reference:
        others = self._cohort.take(np.delete(np.arange(len(self._cohort)), row))
        compared = self._whole.neighbourhood.values.copy(order="F")
        compared[row] = np.nan
        return self._reference(RegistryIndices.fit(others, self._whole.fitted), compared)

    def _score(
        self,
        name: str,
        values: dict[str, float | str],
        patient: Cohort,
        compared: np.ndarray,
        below_limit: bool | None,
    ) -> PatientScore:
        own_row = self._own_row(name, compared)
        reference = self._whole if own_row is None else self._without(own_row)
        fitted = reference.fitted
        thickness, ulceration, clark = (
            float(values.get(key, np.nan)) for key in ("breslow_mm", "ulceration", "clark_level")
        )
        category = t_category(thickness, ulceration, clark, values.get("subtype"))
        unlike = self._why_unlike(reference.neighbourhood, compared)
        similar = self._similar(reference.neighbourhood, compared)
        # A form that was filled from the registry has only the limit's stand-in.
        if own_row is not None and thickness == self._columns["breslow_mm"][own_row]:
            below_limit = self._limits.get(own_row, below_limit)
        warnings = [category.doubt, *clinical_cautions(values)]

        risk, conformal_set = None, None
        if not category.invasive:
            warnings.append(f"No nodal probability is given for {category.name}.")
        elif values.get("palpable_adenopathy") == 1:
            warnings.append(
                "No nodal probability: it rests on histology alone, and would understate the risk "
                "of a patient with palpable nodes."
            )
        elif reference.nodal:
            risk, conformal_set = reference.nodal.predict(patient.histology)
        else:
            warnings.append(
                f"No nodal probability: {fitted.why_not_fitted or self.why_no_probability}."
            )

        indices, bhds, phenotype = fitted.indices, None, None
        if indices:
            profile = indices.profile(patient)
            bhds = None if np.isnan(profile.bhds[0]) else float(profile.bhds[0])
            if not np.isnan(profile.phenotype[0]):
                phenotype = PHENOTYPES[int(profile.phenotype[0])]
        warnings += _index_warnings(fitted, patient)
        if not similar:
            warnings.append("No similar patients: none has enough of the same variables recorded.")
        elif own_row is None and similar[0].distance == 0:
            warnings.append(
                "A patient in the registry has the same values. If this is that patient, give "
                "their id, so that their own outcome stays out of the result."
            )
        return PatientScore(
            id=name,
            values=values,
            registry_name=self.registry.name,
            registry_size=len(self.registry),
            synthetic=self.registry.synthetic,
            in_registry=own_row is not None,
            t_category=category,
            hai=_index_score(indices.hai if indices else None, patient.histology),
            hai_fitted=not fitted.why_not_fitted,
            printed_hai=_index_score(fitted.printed, patient.histology),
            imdi=_index_score(indices.imdi if indices else None, patient.blood),
            bhds=bhds,
            phenotype=phenotype,
            nodal_probability=risk,
            conformal_set=conformal_set,
            similar=similar,
            unlike_registry=bool(unlike),
            alerts=tuple(filter(None, (limit_caution(below_limit), unlike))),
            notes=tuple(filter(None, warnings)),
        )

    def _why_unlike(self, near: Neighbourhood, compared: np.ndarray) -> str:
        reasons = list(out_of_range(compared, near.values))
        remoteness = self._whole.neighbourhood.remoteness(compared[None])[0]
        if remoteness > self._unusual_from and not np.isnan(compared).all():
            reasons.append(
                f"the values are more unusual than {_UNUSUAL_PERCENTILE}% of its patients'"
            )
        if not reasons:
            return ""
        return (
            "This patient is unlike the registry, so its results may not apply: "
            f"{'; '.join(reasons)}."
        )

    def _similar(self, near: Neighbourhood, compared: np.ndarray) -> tuple[SimilarPatient, ...]:
        distances = near.distances(compared[None])[0]
        return tuple(
            SimilarPatient(
                self._columns["id"][row],
                float(distances[row]),
                {0: False, 1: True}.get(self._cohort.outcome[row]),
                _known(self._columns, row),
            )
            for row in nearest(distances, SIMILAR_PATIENTS)
        )


def _columns(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    return {key: frame[key].to_numpy() for key in ("id", *COMPARED)}


def _thickness_limits(table: Registry) -> dict[int, bool]:
    """By row, whether the thickness lies below the limit that was given for it."""
    limits = table.limits[table.limits["field"] == "breslow_mm"]
    return dict(zip(limits["row"].tolist(), limits["below"].tolist(), strict=True))


def _known(columns: dict[str, np.ndarray], row: int) -> dict[str, float | str]:
    cells = ((key, columns[key][row]) for key in COMPARED)
    return {k: v if isinstance(v, str) else float(v) for k, v in cells if not pd.isna(v)}


def _index_score(index: Index | None, patient: Inputs) -> IndexScore | None:
    if index is None or np.isnan(score := index.score(patient))[0]:
        return None
    equation, entered = index.equation, patient.only(index.equation.keys).values[0]
    points = 100 * equation.model.coefficients * equation.standardised(patient)[0] / index.span
    used = np.where(np.isnan(entered), equation.standardiser.fill, entered)
    contrary = equation.against_biology()
    return IndexScore(
        value=float(np.clip(score[0], 0, 100)),
        percentile=float(index.rank(score)[0]),
        median=float(index.median[0]),
        average=float(score[0] - points.sum()),
        contributions=tuple(
            Contribution(
                key,
                label(key),
                describe(key, used[place]),
                float(points[place]),
                bool(np.isnan(entered[place])),
                key in contrary,
            )
            for place, key in enumerate(equation.keys)
        ),
        histogram=tuple(np.histogram(index.reference, 20, (0, 100))[0].tolist()),
    )


def _index_warnings(fitted: RegistryIndices, patient: Cohort) -> list[str]:
    indices, warnings = fitted.indices, []
    if not patient.histology.known[0]:
        warnings.append(
            "No HAI, BHDS or phenotype: Breslow thickness is unknown, and is never imputed."
        )
    elif not indices:
        warnings.append(
            "No HAI or phenotype: the registry has too little histology to rank against."
        )
    else:
        if fitted.why_not_fitted:
            warnings.append(
                "HAI is the paper's printed equation, a ranking only, because "
                f"{fitted.why_not_fitted}."
            )
        warnings += index_cautions("HAI", indices.hai, patient.histology)
    if not indices or not indices.imdi:
        reason = fitted.why_no_imdi
    elif not patient.blood.only(indices.imdi.equation.keys).known[0]:
        reason = "the patient has none of the registry's blood values"
    else:
        return [*warnings, *index_cautions("IMDI", indices.imdi, patient.blood)]
    return [*warnings, f"No IMDI, BHDS or four-way phenotype: {reason}."]
