"""What a workspace holds, as plain frozen data. An `id` of 0 marks a record not yet stored."""

import datetime as dt
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from dermdesk.checklist.findings import Findings
from dermdesk.inference.assessment import Assessment, assess
from dermdesk.inference.prediction import ModelIdentity, Prediction

PhotoKind = Literal["dermoscopic", "clinical"]

PLANS = {"discharge": "Discharge", "review": "Review", "excise": "Excise"}
SEXES = {"female": "Female", "male": "Male", "other": "Other"}
CONFIRMATIONS = {"histology": "Histology", "follow_up": "Follow-up", "consensus": "Consensus"}

_NO_ANALYSIS = Prediction(
    ModelIdentity("", "", ""), "", unsuitable="No photo of this visit has been analysed."
)


@dataclass(frozen=True)
class Patient:
    # The clinic's own patient id. Left empty, it gets the next free number.
    code: str
    name: str
    born: dt.date | None = None
    sex: str | None = None
    notes: str = ""
    synthetic: bool = False
    id: int = 0

    @property
    def title(self) -> str:
        return f"{self.name} ({self.code})" if self.name else self.code

    def age_on(self, day: dt.date) -> int | None:
        if self.born is None:
            return None
        before_birthday = (day.month, day.day) < (self.born.month, self.born.day)
        return day.year - self.born.year - before_birthday


@dataclass(frozen=True)
class BodyPoint:
    """A place on the body map: `x` and `y` run from 0 to 1, from that side's top left corner."""

    side: Literal["front", "back"]
    x: float
    y: float


@dataclass(frozen=True)
class Pathology:
    """A lesion's final diagnosis."""

    # A key of DIAGNOSES.
    diagnosis: str
    date: dt.date
    confirmed_by: str = "histology"
    report: str = ""
    # Keyed by registry field, in the registry's units. An unknown value is left out.
    values: dict[str, float | str] = field(default_factory=dict)


@dataclass(frozen=True)
class Lesion:
    patient_id: int
    # Left empty, it becomes "Lesion 1", "Lesion 2" and so on.
    label: str = ""
    # A key of SITES, and the place in the clinician's words.
    site: str | None = None
    location: str = ""
    point: BodyPoint | None = None
    pathology: Pathology | None = None
    id: int = 0

    @property
    def title(self) -> str:
        return lesion_title(self.label, self.location)


def lesion_title(label: str, location: str) -> str:
    return ", ".join(filter(None, (label, location)))


@dataclass(frozen=True)
class Plan:
    # A key of PLANS. Only "review" has a date.
    action: str
    review_on: dt.date | None = None

    def describe(self) -> str:
        return PLANS[self.action] + (f" on {self.review_on}" if self.review_on else "")


@dataclass(frozen=True)
class StoredPhoto:
    id: int
    # None while the photo waits among the unfiled ones.
    visit_id: int | None
    kind: PhotoKind
    name: str
    # The upright picture's width and height.
    size: tuple[int, int]
    taken: dt.date | None
    camera: str
    # Millimetres for each pixel of the full-size picture. None until a scale has been set.
    mm_per_pixel: float | None


@dataclass(frozen=True)
class StoredAnalysis:
    id: int
    made: dt.datetime
    prediction: Prediction


@dataclass(frozen=True)
class Visit:
    id: int
    lesion_id: int
    date: dt.date
    clinician: str
    # Its `site` is always the lesion's.
    findings: Findings = field(default_factory=Findings)
    notes: str = ""
    plan: Plan | None = None
    dermoscopic: StoredPhoto | None = None
    clinical: StoredPhoto | None = None
    # Every analysis of these two photos, oldest first. None is ever rewritten.
    analyses: tuple[StoredAnalysis, ...] = ()

    @property
    def analysis(self) -> StoredAnalysis | None:
        return self.analyses[-1] if self.analyses else None

    @property
    def assessment(self) -> Assessment | None:
        return assess(self.analysis.prediction, self.findings) if self.analysis else None

    @property
    def result(self) -> Assessment:
        """The clinician's own checklist counts even where no model has seen the visit."""
        return self.assessment or assess(_NO_ANALYSIS, self.findings)


@dataclass(frozen=True)
class LesionHistory:
    lesion: Lesion
    # Oldest first.
    visits: tuple[Visit, ...]

    @property
    def visit_names(self) -> dict[int, str]:
        """Each visit's date by its id, oldest first. Visits of one day are numbered."""
        names = {}
        for date, same_day in groupby(self.visits, lambda visit: visit.date):
            visits = list(same_day)
            for number, visit in enumerate(visits, 1):
                names[visit.id] = f"{date} ({number})" if len(visits) > 1 else str(date)
        return names


@dataclass(frozen=True)
class PatientHistory:
    patient: Patient
    lesions: tuple[LesionHistory, ...]


@dataclass(frozen=True)
class Clinic:
    """The letterhead and the preferences that belong to a workspace."""

    name: str = ""
    # Address, telephone and the like, on as many lines as it takes.
    address: str = ""
    # 0 never locks.
    idle_minutes: int = 10
    camera_folder: str = ""
    backup_folder: str = ""
