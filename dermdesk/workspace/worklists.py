"""The lesions that need someone's attention."""

import datetime as dt
from dataclasses import dataclass
from typing import Any

from dermdesk.workspace.records import LesionHistory, Visit, lesion_title
from dermdesk.workspace.rows import lesion_history
from dermdesk.workspace.store import Connection, Store, day, iso, update

WORKLISTS = {
    "suspicious": "Suspicious",
    "review": "Due for review",
    "pathology": "Waiting for pathology",
    "unanalysed": "Not analysed yet",
}
# Each list's condition, and the date that it shows and is sorted by.
_QUERIES = {
    "suspicious": ("l.suspicious", "l.last_visit"),
    "review": ("l.plan = 'review' AND l.plan_date <= :today", "l.plan_date"),
    "pathology": ("l.plan = 'excise'", "l.plan_date"),
    "unanalysed": ("l.unanalysed", "l.last_visit"),
}


@dataclass(frozen=True)
class WorklistEntry:
    patient_id: int
    patient_code: str
    patient_name: str
    lesion_id: int
    lesion_title: str
    # When a review is due, when an excision was planned, or else the last visit.
    date: dt.date | None


class Worklists:
    def __init__(self, store: Store) -> None:
        self._store = store

    def entries(self, key: str, today: dt.date | None = None) -> list[WorklistEntry]:
        """The lesion that has waited longest comes first."""
        condition, date = _QUERIES[key]
        with self._store.connection() as db:
            rows = db.execute(
                f"SELECT p.id, p.code, p.name, l.id, l.label, l.location, {date} FROM lesions l"
                " JOIN patients p ON p.id = l.patient_id"
                f" WHERE l.deletion IS NULL AND {condition} ORDER BY {date}, l.id",
                {"today": iso(today or dt.date.today())},
            ).fetchall()
        return [
            WorklistEntry(r[0], r[1], r[2], r[3], lesion_title(r[4], r[5]), day(r[6])) for r in rows
        ]

    def counts(self, today: dt.date | None = None) -> dict[str, int]:
        counts = ", ".join(f"count(*) FILTER (WHERE {where})" for where, _ in _QUERIES.values())
        with self._store.connection() as db:
            row = db.execute(
                f"SELECT {counts} FROM lesions l WHERE deletion IS NULL",
                {"today": iso(today or dt.date.today())},
            ).fetchone()
        return dict(zip(_QUERIES, row, strict=True))


def restate(db: Connection, lesion_id: int) -> None:
    """Bring a lesion's place on the worklists up to date, after any change to it."""
    row = db.execute("SELECT * FROM lesions WHERE id = ?", (lesion_id,)).fetchone()
    update(db, "lesions", lesion_id, **_standing(lesion_history(db, row)))


def restate_visit(db: Connection, visit_id: int | None) -> None:
    if visit_id is not None:
        row = db.execute("SELECT lesion_id FROM visits WHERE id = ?", (visit_id,)).fetchone()
        restate(db, row[0])


def _standing(history: LesionHistory) -> dict[str, Any]:
    visits, pathology = history.visits, history.lesion.pathology
    # A final diagnosis answers the visits up to its date, and none that came later.
    unanswered = [v for v in visits if not pathology or v.date > pathology.date]

    planned = next((v for v in reversed(visits) if v.plan), None)
    action = date = None
    if planned and planned.plan:
        action, due = planned.plan.action, planned.plan.review_on
        date = due or planned.date
        reviewed = due and visits[-1].date >= due and visits[-1].date > planned.date
        if reviewed or (action == "excise" and planned not in unanswered):
            action = date = None

    # A visit that judged nothing, such as one with an unsuitable photo, clears no suspicion.
    judged = [(v.date, verdict) for v in unanswered if (verdict := v.result.suspicious) is not None]
    suspicious = any(verdict for when, verdict in judged if when == judged[-1][0])
    if suspicious and planned and action == "discharge" and planned.date >= judged[-1][0]:
        suspicious = False

    return {
        "last_visit": iso(visits[-1].date) if visits else None,
        "suspicious": suspicious,
        "plan": action,
        "plan_date": iso(date),
        "unanalysed": any(v.dermoscopic and not v.analyses for v in visits),
        "diagnosed_photo": _diagnosed_photo(visits, pathology.date) if pathology else None,
    }


def _diagnosed_photo(visits: tuple[Visit, ...], diagnosed: dt.date) -> int | None:
    """The last dermoscopic photo up to the diagnosis, as a later one may show only a scar.

    An old case that was filed after its diagnosis has none, and gives its first.
    """
    photos = [(visit.date, visit.dermoscopic.id) for visit in visits if visit.dermoscopic]
    before = [photo for photo in photos if photo[0] <= diagnosed] or photos[:1]
    return before[-1][1] if before else None
