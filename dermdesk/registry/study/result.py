"""A study's results. A part is None or empty until it is done, or when the data cannot give it."""

from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd

from dermdesk.registry.nodal_risk import SIGNIFICANCE
from dermdesk.registry.plan import Plan
from dermdesk.registry.study.association import OddsRatio
from dermdesk.registry.study.description import Variable
from dermdesk.registry.study.explanation import Explanation
from dermdesk.registry.study.index_results import (
    Component,
    Conformal,
    PhenotypeRate,
    Rule,
    Separation,
)
from dermdesk.registry.study.models import Comparison
from dermdesk.registry.study.network import Network
from dermdesk.registry.study.permutations import Permutations
from dermdesk.registry.study.phenomap import Phenomap
from dermdesk.registry.study.plain import plain
from dermdesk.registry.study.retrieval import Retrieval
from dermdesk.registry.study.saved import SavedStudy
from dermdesk.registry.study.sensitivity import Rerun

# IMDI is the second question. A stricter bar keeps the chance of any false finding near 5%.
IMDI_SIGNIFICANCE = 0.01


@dataclass(frozen=True)
class Optimism:
    corrected_auc: float
    apparent_auc: float
    # Of the bootstrap samples, which are of a subsample in a large registry.
    patients: int


@dataclass(frozen=True, eq=False)
class Study:
    registry: str
    synthetic: bool
    registry_patients: int
    # Those with a Breslow thickness and a nodal status, on whom every model is judged.
    patients: int
    events: int
    plan: Plan
    import_notes: tuple[str, ...]
    # What could not be computed or was left out, and why.
    warnings: tuple[str, ...]
    hai_fitted: bool
    hai_components: tuple[str, ...]
    imdi_components: tuple[str, ...]
    medians: dict[str, float]
    # A row for each of the registry's patients. Columns are added as the study goes.
    scores: pd.DataFrame
    cohort: tuple[Variable, ...]
    separation: tuple[Separation, ...]
    phenotypes: tuple[PhenotypeRate, ...]
    models: Comparison = field(default_factory=Comparison)
    conformal: Conformal | None = None
    permutations: Permutations | None = None
    odds_ratios: tuple[OddsRatio, ...] = ()
    coefficients: tuple[Component, ...] = ()
    optimism: Optimism | None = None
    rule: Rule | None = None
    explanation: Explanation | None = None
    fitted: SavedStudy | None = None
    sensitivity: tuple[Rerun, ...] = ()
    phenomap: Phenomap | None = None
    network: Network | None = None
    retrieval: Retrieval | None = None

    @property
    def findings(self) -> tuple[str, ...]:
        """The indices that beat their permutations. The summary claims nothing else."""
        tests = self.permutations
        if not tests:
            return ()
        blood = tests.imdi is not None and tests.imdi.p <= IMDI_SIGNIFICANCE
        return ("hai",) * (tests.hai.p <= SIGNIFICANCE) + ("imdi",) * blood

    def to_json(self) -> dict[str, Any]:
        """Holds no patient's row. The keys that scripts rely on are there even when null."""
        apart = ("scores", "models", "permutations", "fitted")
        found = plain({f.name: getattr(self, f.name) for f in fields(self) if f.name not in apart})
        models = {
            key: plain(performance) | {"kfold_auc": self.models.kfold_auc.get(key)}
            for key, performance in self.models.performance.items()
        }
        tests = plain(self.permutations) or {"hai": {"p": None}}
        return found | {
            "findings": list(self.findings),
            "models": models or {"hai": {"auc": None}},
            "permutation": tests.pop("hai") | tests,
            "conformal": found["conformal"] or {"coverage": None, "coverage_positive": None},
        }
