"""The registry that is open, for the pages that need it without loading the registry page."""

import threading
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

if TYPE_CHECKING:
    from dermdesk.registry.registry import Registry
    from dermdesk.registry.score import PatientScore
    from dermdesk.registry.scoring import Scorer
    from dermdesk.workspace.records import Pathology, Patient


class ActiveRegistry(QObject):
    changed = Signal()

    def __init__(self, owner: QObject) -> None:
        super().__init__(owner)
        self.registry: Registry | None = None
        # The patient typed into the registry page.
        self.scored: PatientScore | None = None
        self._scorer: Scorer | None = None
        self._fitting = threading.Lock()

    def set_registry(self, registry: Registry | None) -> None:
        if registry is not self.registry:
            self.registry, self._scorer = registry, None
            self.changed.emit()

    def set_scored(self, scored: PatientScore | None) -> None:
        self.scored = scored

    def score(self, patient: Patient, pathology: Pathology) -> PatientScore | None:
        """For tasks only. None unless there is a melanoma to score, and a registry fit to do it:
        a synthetic registry and a real patient never meet, nor the other way round."""
        registry = self.registry
        if registry is None or registry.synthetic != patient.synthetic:
            return None
        if pathology.diagnosis != "mel" or not pathology.values:
            return None
        from dermdesk.registry.registry import one_patient
        from dermdesk.registry.scoring import Scorer

        with self._fitting:
            if self._scorer is None or self._scorer.registry is not registry:
                self._scorer = Scorer(registry)
            scorer = self._scorer
        known = {
            "id": patient.code,
            "age": patient.age_on(pathology.date),
            "sex": patient.sex if patient.sex in ("female", "male") else None,
        }
        values = {**pathology.values, **{k: v for k, v in known.items() if v is not None}}
        return scorer.score(one_patient(values, patient.synthetic))[0]
