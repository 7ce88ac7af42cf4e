"""The sections that show one assessment: headline, checklist, scores and heat maps."""

from dataclasses import replace

from PIL import Image, ImageOps
from reportlab.platypus import Flowable

from dermdesk.imaging.overlay import heat_layer, lay_over
from dermdesk.inference.assessment import Assessment, percent
from dermdesk.inference.prediction import Evidence
from dermdesk.reports import wording
from dermdesk.reports.blocks import WIDTH, Cell, columns, gallery, notice, table
from dermdesk.reports.figures import Bar
from dermdesk.reports.text import CAPTION, CELL, HEADING, STRONG, Text

_BOLD = replace(STRONG, size=8.5)


def headline(assessment: Assessment) -> Flowable:
    lines = [Text(assessment.headline, replace(STRONG, size=13, after=2))]
    lines += [Text(reason, CELL) for reason in assessment.reasons]
    lines += [Text(f"Note: {warning}", replace(CELL, before=2)) for warning in assessment.warnings]
    return notice(lines, strong=assessment.suspicious is True)


def checklist(assessment: Assessment) -> list[Flowable]:
    rows: list[list[Cell]] = []
    for line in assessment.lines:
        style = _BOLD if line.present else replace(CELL, size=_BOLD.size)
        points = line.criterion.points
        rows.append(
            [
                Text(line.criterion.name, style),
                Text(wording.answer(line.present), style),
                wording.decided_by(line),
                wording.models_answer(line),
                wording.NOTHING if line.present is None else f"{points * line.present} of {points}",
                wording.NOTHING
                if line.contribution is None
                else f"{line.contribution:.1f} of {line.weight:.1f}",
            ]
        )
    header = "Criterion", "Answer", "Decided by", "Model's answer", "Points", "Weighted"
    return [
        Text("7-point checklist", HEADING),
        table(header, rows, (28, 15, 13, 19, 11, 14), (4, 5)),
    ]


def scores(assessment: Assessment) -> list[Flowable]:
    totals, ranked = wording.scores(assessment), wording.ranked_estimates(assessment.prediction)
    left: list[Flowable] = []
    right: list[Flowable] = []
    if totals:
        left.append(table(("Checklist scores", ""), totals, (5, 2), (1,), 0.43 * WIDTH))
    if ranked:
        rows: list[list[Cell]] = [
            [Text(name, _BOLD) if name == wording.MALIGNANT else name, Bar(p), percent(p)]
            for name, p in ranked
        ]
        header = "Diagnosis estimate, from the photos", "", ""
        right.append(table(header, rows, (66, 21, 13), (2,), 0.54 * WIDTH))
    parts: list[Cell] = [part for part in (left, right) if part]
    shown = [columns(parts, (46, 54)[: len(parts)])] if parts else []
    return [*shown, Text(" ".join(wording.about_model(assessment.prediction)), CAPTION)]


def heat_maps(assessment: Assessment, photo: Image.Image, evidence: Evidence) -> list[Flowable]:
    captions = {"diagnosis": "Diagnosis estimate"} | {
        line.criterion.key: f"{line.criterion.name}\nModel: {wording.models_answer(line).lower()}"
        for line in assessment.lines
    }
    small = ImageOps.contain(photo, (400, 400))
    pictures = [
        (lay_over(small, heat_layer(evidence.heat_maps[key], small.size)), caption)
        for key, caption in captions.items()
        if key in evidence.heat_maps
    ]
    if not pictures:
        return []
    explanation = (
        "Bright areas, inside the white lines, weighed most in each of the model's answers. "
        "They show what the model used, and are not a finding."
    )
    return [Text("Heat maps", HEADING), Text(explanation, CAPTION), *gallery(pictures, 4)]
