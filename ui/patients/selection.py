"""The patient, lesion and visit that are on screen."""

from dataclasses import dataclass

from dermdesk.workspace.records import (
    Lesion,
    LesionHistory,
    Patient,
    PatientHistory,
    StoredPhoto,
    Visit,
)


@dataclass(frozen=True)
class Selection:
    record: PatientHistory
    history: LesionHistory | None
    visit: Visit | None

    @classmethod
    def of(cls, record: PatientHistory, lesion_id: int | None, visit_id: int | None) -> Selection:
        """What is not asked for, or no longer there, gives way to the first lesion's last visit."""
        lesions = {entry.lesion.id: entry for entry in record.lesions}
        history = lesions.get(lesion_id or 0) or next(iter(record.lesions), None)
        visits = {visit.id: visit for visit in history.visits} if history else {}
        return cls(
            record, history, visits.get(visit_id or 0) or next(reversed(visits.values()), None)
        )

    @property
    def patient(self) -> Patient:
        return self.record.patient

    @property
    def lesion(self) -> Lesion | None:
        return self.history.lesion if self.history else None

    @property
    def dermoscopic(self) -> StoredPhoto | None:
        return self.visit.dermoscopic if self.visit else None

    @property
    def clinical(self) -> StoredPhoto | None:
        return self.visit.clinical if self.visit else None
