"""What reports take from a patient's record, and what an anonymised one leaves out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from reportlab.lib.units import mm
from reportlab.platypus import Flowable, HRFlowable, KeepTogether, Spacer

from dermdesk.checklist.findings import SITES
from dermdesk.inference.assessment import percent
from dermdesk.inference.diagnoses import DIAGNOSES
from dermdesk.reports.blocks import Cell, columns, table
from dermdesk.reports.text import CAPTION, INK, SMALL, STRONG, TITLE, Text
from dermdesk.reports.wording import NOTHING
from dermdesk.workspace.records import (
    CONFIRMATIONS,
    PLANS,
    SEXES,
    Clinic,
    Lesion,
    Patient,
    Visit,
    lesion_title,
)

ANONYMISED = (
    "Anonymised: names, ids, dates, free text and clinical photos are left out, "
    "and the age is given by decade."
)
_OLDEST_DECADE = 90


@dataclass(frozen=True)
class Disclosure:
    """Everything that could identify a patient passes through here on its way to the page."""

    anonymised: bool
    # An anonymised report counts days from here.
    first_visit: date = date.min

    def text(self, typed: str) -> str:
        return "" if self.anonymised else typed.strip()

    def day(self, day: date) -> str:
        return f"Day {(day - self.first_visit).days}" if self.anonymised else day.isoformat()

    def subject(self, patient: Patient) -> str:
        # After an Arabic name, the parts of an id such as 12-345 would change places.
        return "Anonymised" if self.anonymised else f"{patient.code} · {patient.name}".strip(" ·")

    def patient(self, patient: Patient, today: date) -> list[tuple[str, str]]:
        age, sex = patient.age_on(today), SEXES.get(patient.sex or "", "")
        if not self.anonymised:
            born = f"{patient.born} (age {age})" if patient.born else ""
            return [
                ("Patient", patient.name),
                ("Patient id", patient.code),
                ("Born", born),
                ("Sex", sex),
            ]
        band = "" if age is None else f"{age // 10 * 10}–{age // 10 * 10 + 9}"
        if age is not None and age >= _OLDEST_DECADE:
            band = f"{_OLDEST_DECADE} or older"
        return [("Age", band), ("Sex", sex)]

    def lesion(self, lesion: Lesion) -> str:
        site, words = SITES.get(lesion.site or "", ""), self.text(lesion.location)
        place = f"{words} ({site.lower()})" if words and site else words or site
        return lesion_title(self.text(lesion.label), place)

    def plan(self, visit: Visit) -> str:
        if not visit.plan:
            return ""
        review = visit.plan.review_on
        return PLANS[visit.plan.action] + (f" on {self.day(review).lower()}" if review else "")

    def diagnosis(self, lesion: Lesion) -> str:
        if not (found := lesion.pathology):
            return ""
        basis = CONFIRMATIONS[found.confirmed_by].lower()
        return f"{DIAGNOSES[found.diagnosis]}, by {basis} ({self.day(found.date).lower()})"


def filled(pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in pairs if value]


def opening(title: str, clinic: Clinic | None, anonymised: bool) -> list[Flowable]:
    """The letterhead and the title."""
    if anonymised:
        return [Text(title, TITLE), Text(ANONYMISED, CAPTION)]
    if not clinic or not (clinic.name or clinic.address):
        return [Text(title, TITLE)]
    address = " · ".join(line.strip() for line in clinic.address.splitlines() if line.strip())
    return [
        Text(clinic.name, replace(STRONG, size=11)),
        Text(address, replace(SMALL, size=8.5, after=5)),
        Text(title, TITLE),
    ]


def history(visits: Sequence[Visit], shown: Disclosure, this: Visit | None = None) -> Flowable:
    """One row for each visit, oldest first."""
    rows = []
    for visit in visits:
        result = visit.result
        model, melanoma = result.prediction.model, result.prediction.melanoma_probability
        rows.append(
            [
                shown.day(visit.date) + ("\n(this visit)" if this and this.id == visit.id else ""),
                result.headline,
                NOTHING if result.classic_score is None else str(result.classic_score),
                NOTHING if melanoma is None else percent(melanoma),
                shown.plan(visit) or NOTHING,
                f"{model.name} {model.version}".strip() or NOTHING,
            ]
        )
    header = "Visit", "Result", "Classic score", "Melanoma estimate", "Plan", "Model"
    return table(header, rows, (12, 31, 9, 11, 21, 16))


def closing(sections: Sequence[list[Flowable]], signed: bool) -> list[Flowable]:
    """Each section stays on one page where it can, and the signature never stands alone."""
    *others, last = filter(None, sections)
    return [KeepTogether(parts) for parts in (*others, last + (_signature() if signed else []))]


def _signature() -> list[Flowable]:
    lines: list[Cell] = [
        [HRFlowable(width="90%", thickness=0.5, color=INK, hAlign="LEFT"), Text(label, CAPTION)]
        for label in ("Clinician", "Date", "Signature")
    ]
    return [Spacer(0, 11 * mm), columns(lines, (2, 1, 2))]
