"""One patient's registry result in a PDF: a part of the case report, or a report of its own."""

from collections.abc import Sequence
from dataclasses import replace

from reportlab.lib.units import mm
from reportlab.platypus import Flowable, PageBreak, Spacer

from dermdesk.registry.registry import NUMBERED_ID_PREFIX
from dermdesk.registry.score import PatientScore
from dermdesk.reports.blocks import facts, notice, table
from dermdesk.reports.chart_pdf import chart_rows
from dermdesk.reports.document import Pdf, render
from dermdesk.reports.registry_patient import (
    DECISION,
    compared_with,
    contribution_chart,
    entered_values,
    place_chart,
    score_facts,
    similar_summary,
    similar_table,
)
from dermdesk.reports.text import CAPTION, CELL, HEADING, STRONG, SUBHEADING, TITLE, Text
from dermdesk.reports.wording import SYNTHETIC

_NOTE = replace(CELL, size=8)


def registry_section(score: PatientScore) -> list[Flowable]:
    """Names nobody: neither the patient nor the similar ones."""
    story = [Text("Registry comparison", HEADING), Text(compared_with(score))]
    if entered := entered_values(score):
        story.append(facts(entered, label=0.12))
    story += [notice(alert, strong=True) for alert in score.alerts]
    rows = [[name, Text(value, STRONG), meaning] for name, value, meaning in score_facts(score)]
    story += [
        table(["Result", "", "What it means"], rows, [17, 18, 65], size=8),
        Text(DECISION, CAPTION),
    ]
    if score.notes:
        story += [
            Text("Notes", SUBHEADING),
            *(Text(f"• {note}", _NOTE) for note in score.notes),
            Spacer(0, 5),
        ]
    if score.hai:
        name = "HAI" if score.hai_fitted else "printed HAI"
        story += chart_rows(
            [contribution_chart(score.hai, name), place_chart(score.hai, name)], 38 * mm
        )
    if score.similar:
        header, similar = similar_table(score)
        shares = [2 if column == "Subtype" else 1 for column in header]
        story += [
            Text("Most similar patients, nearest first", SUBHEADING),
            table(header, similar, shares, size=8),
            Text(similar_summary(score), CAPTION),
        ]
    return story


def registry_report(scores: Sequence[PatientScore]) -> Pdf:
    """Each patient starts a page."""
    story: list[Flowable] = []
    for score in scores:
        story += [PageBreak(), Text(_name(score), TITLE), *registry_section(score)]
    subject = _name(scores[0]) if len(scores) == 1 else f"{len(scores)} patients"
    marks = [SYNTHETIC] if any(score.synthetic for score in scores) else []
    return render("Registry comparison", story[1:], subject, marks)


def _name(score: PatientScore) -> str:
    if score.id.startswith(NUMBERED_ID_PREFIX):
        return f"Patient without an id, number {score.id.removeprefix(NUMBERED_ID_PREFIX)}"
    return f"Patient {score.id}"
