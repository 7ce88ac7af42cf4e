"""One patient's result against a registry: what the window, the PDF and the JSON all show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dermdesk.registry.profile import Phenotype
from dermdesk.registry.staging import TCategory
from dermdesk.stats.estimate import Estimate


@dataclass(frozen=True)
class Contribution:
    key: str
    label: str
    # As a clinician reads it. For an imputed variable, the registry's typical value.
    value: str
    # Index points above or below the registry's average patient.
    points: float
    imputed: bool
    against_biology: bool


@dataclass(frozen=True)
class IndexScore:
    # From 0 to 100. A patient beyond the registry's range is held at the end, with a warning.
    value: float
    # The share of the registry's patients who score lower, from 0 to 1.
    percentile: float
    median: float
    # The average patient's score, to which the contributions add.
    average: float
    contributions: tuple[Contribution, ...]
    # How many of the registry's patients score 0–5, 5–10 and so on.
    histogram: tuple[int, ...]


@dataclass(frozen=True)
class SimilarPatient:
    id: str
    distance: float
    node_positive: bool | None
    # The variables compared, by field key, for `FIELDS[key].describe`. Unknown ones are absent.
    values: Mapping[str, float | str]


@dataclass(frozen=True)
class PatientScore:
    """What the data cannot support is None, with the reason in `warnings`."""

    id: str
    # The patient's known variables, by field key.
    values: Mapping[str, float | str]
    registry_name: str
    registry_size: int
    synthetic: bool
    # The patient is in the registry, and was scored without their own row.
    in_registry: bool
    t_category: TCategory
    hai: IndexScore | None
    # False when the registry cannot be fitted, and `hai` is the printed ranking.
    hai_fitted: bool
    printed_hai: IndexScore | None
    imdi: IndexScore | None
    bhds: float | None
    phenotype: Phenotype | None
    nodal_probability: Estimate | None
    # "negative", "positive" or both.
    conformal_set: tuple[str, ...] | None
    similar: tuple[SimilarPatient, ...]
    unlike_registry: bool
    # What puts every figure in doubt, to be shown above them.
    alerts: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.alerts + self.notes

    def to_json(self) -> dict[str, Any]:
        risk, hai = self.nodal_probability, self.hai
        return {
            "id": self.id,
            "t_category": self.t_category.name,
            "guideline": self.t_category.guideline,
            "hai": hai and hai.value,
            "hai_source": hai and ("fitted" if self.hai_fitted else "printed"),
            "hai_percentile": hai and hai.percentile,
            "hai_contributions": hai and {part.key: part.points for part in hai.contributions},
            "printed_hai": self.printed_hai and self.printed_hai.value,
            "imdi": self.imdi and self.imdi.value,
            "imdi_contributions": self.imdi
            and {part.key: part.points for part in self.imdi.contributions},
            "bhds": self.bhds,
            "phenotype": self.phenotype and self.phenotype.value,
            "nodal_probability": risk and risk.value,
            "nodal_probability_interval": risk and [risk.low, risk.high],
            "conformal_set": self.conformal_set and list(self.conformal_set),
            "similar": [
                {"id": other.id, "distance": other.distance, "node_positive": other.node_positive}
                for other in self.similar
            ],
            "unlike_registry": self.unlike_registry,
            "in_registry": self.in_registry,
            "synthetic": self.synthetic,
            "warnings": list(self.warnings),
        }
