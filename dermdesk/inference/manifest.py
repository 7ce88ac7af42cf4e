"""Everything that the app knows about a model."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Any

from dermdesk.checklist.weighted import Curve, WeightedChecklist
from dermdesk.inference.diagnoses import CARCINOMAS
from dermdesk.inference.prediction import ModelIdentity

FORMAT = 2


@dataclass(frozen=True)
class Manifest:
    name: str
    version: str
    trial: bool
    # Each file's SHA-256.
    files: dict[str, str]
    # The network's input, as width and height, after `dermdesk.imaging.preprocess`.
    size: tuple[int, int]
    # How many mirror images of the dermoscopic photo are averaged.
    views: int
    labels: tuple[str, ...]
    classes: tuple[str, ...]
    # The share of each class that the probabilities assume.
    case_mix: dict[str, float] = field(default_factory=dict)
    thresholds: dict[str, float] = field(default_factory=dict)
    checklist: WeightedChecklist | None = None
    # The share of melanoma that the checklist probability assumes.
    checklist_prevalence: float | None = None
    # The weights that tell melanoma from nevi alone. They are shown, and score nothing.
    nevi_weights: dict[str, float] | None = None
    # Edges as (source, target, weight), and P(column | row), over the labels and "melanoma".
    graph: tuple[tuple[str, str, float], ...] = ()
    conditional: dict[str, dict[str, float]] = field(default_factory=dict)
    terms: str = ""
    # The sets that it learned from, and the resolved recipe of each stage.
    data: dict[str, dict[str, Any]] = field(default_factory=dict)
    recipes: tuple[dict[str, Any], ...] = ()
    # The same for the networks that taught it, and are no part of it.
    teachers: tuple[dict[str, Any], ...] = ()
    # What `dermdesk-train evaluate --record` measured.
    results: dict[str, Any] = field(default_factory=dict)
    format: int = FORMAT

    @property
    def sha256(self) -> str:
        """Covers the files and all that a score depends on, but not the recorded results."""
        return content_digest(self._content())

    @property
    def identity(self) -> ModelIdentity:
        return ModelIdentity(self.name, self.version, self.sha256, self.trial, self._case_mix())

    def to_json(self) -> str:
        content = {"format": self.format, "sha256": self.sha256} | self._content()
        return json.dumps(content, indent=1, allow_nan=False) + "\n"

    @staticmethod
    def from_content(content: dict[str, Any]) -> Manifest:
        given = {key: value for key, value in content.items() if key != "sha256"}
        given |= {key: tuple(given[key]) for key in ("size", "labels", "classes", "recipes")}
        given["teachers"] = tuple(given.get("teachers", ()))
        given["graph"] = tuple(tuple(edge) for edge in given["graph"])
        if checklist := given["checklist"]:
            curves = Curve(**checklist["predicted"]), Curve(**checklist["confirmed"])
            given["checklist"] = WeightedChecklist(checklist["weights"], *curves)
        return Manifest(**given)

    def _content(self) -> dict[str, Any]:
        """Format 1 has no teachers, and a stored model's checksum must never change."""
        content = asdict(self)
        if self.format == 1:
            del content["teachers"]
        return content

    def _case_mix(self) -> str:
        mix, parts = self.case_mix, []
        shares = {
            "melanoma": mix.get("mel"),
            "carcinoma": sum(mix.get(key, 0) for key in CARCINOMAS),
            "nevi": mix.get("nv"),
            "malignant": mix.get("malignant"),
        }
        if listed := ", ".join(f"{share:.0%} {name}" for name, share in shares.items() if share):
            parts.append(f"The diagnosis estimate assumes a case mix of {listed}.")
        if self.checklist_prevalence:
            parts.append(
                f"The checklist probability assumes {self.checklist_prevalence:.0%} melanoma."
            )
        return " ".join(parts)


def content_digest(content: dict[str, Any]) -> str:
    covered = {key: value for key, value in content.items() if key not in ("sha256", "results")}
    return hashlib.sha256(json.dumps(covered, sort_keys=True).encode()).hexdigest()
