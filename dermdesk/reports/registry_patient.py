"""The words and charts for one patient's registry result, shared by the window and the PDF."""

import numpy as np

from dermdesk.inference.assessment import percent
from dermdesk.registry.cohort import BLOOD, HISTOLOGY, source_field
from dermdesk.registry.fields import FIELDS
from dermdesk.registry.score import IndexScore, PatientScore, SimilarPatient
from dermdesk.reports.chart import Chart, Mark, number_axis, vertical
from dermdesk.reports.chart_kinds import bar_chart, histogram

DECISION = (
    "These figures compare the patient with one registry. None of them is a reason to withhold a "
    "sentinel biopsy."
)
_SETS = {
    ("negative", "positive"): "Neither node-negative nor node-positive can be set aside.",
    ("positive",): "Up to 1 in 10 node-negative patients also get this set.",
    ("negative",): "This does not exclude metastasis: up to 1 in 10 node-positive "
    "patients also get this set.",
}
_SIMILAR_COLUMNS = {
    "breslow_mm": "Breslow",
    "ulceration": "Ulcerated",
    "mitoses_per_mm2": "Mitoses",
    "clark_level": "Clark",
    "subtype": "Subtype",
    "site": "Site",
}


def score_facts(score: PatientScore) -> list[tuple[str, str, str]]:
    """Each result as (name, value, what it means). One that is missing says so."""
    facts = [("T category", score.t_category.name, score.t_category.guideline)]
    ranking = "The paper's equation: a ranking only."
    if score.hai and score.hai_fitted:
        facts.append(
            ("HAI", _points(score.hai), f"Aggressiveness of the histology. {_place(score.hai)}")
        )
    if score.printed_hai:
        facts.append(
            ("Printed HAI", _points(score.printed_hai), f"{ranking} {_place(score.printed_hai)}")
        )
    if not score.hai:
        facts.append(("HAI", "Not given", "See the notes."))
    if score.imdi:
        facts.append(
            ("IMDI", _points(score.imdi), f"Inflammation and metabolism. {_place(score.imdi)}")
        )
    if score.bhds is not None:
        meaning = "How far the patient's ranks on HAI and IMDI differ, from 0 to 1."
        facts.append(("BHDS", f"{score.bhds:.2f}", meaning))
    if score.phenotype:
        meaning = f"{score.phenotype.meaning}. It is a comparison, not a level of risk."
        facts.append(("Phenotype", score.phenotype.label, meaning))
    if (risk := score.nodal_probability) and score.conformal_set:
        interval = f"95% interval {percent(risk.low)} to {percent(risk.high)}"
        facts.append(
            (
                "Nodal probability",
                percent(risk.value),
                f"{interval}, for patients like this registry's.",
            )
        )
        short = "Either" if len(score.conformal_set) == 2 else f"Node-{score.conformal_set[0]}"
        facts.append(("90% conformal set", short, _SETS[score.conformal_set]))
    else:
        facts.append(("Nodal probability", "Not given", "See the notes."))
    return facts


def compared_with(score: PatientScore) -> str:
    own = (
        " This patient is in it, and was scored without their own row." if score.in_registry else ""
    )
    return f"Compared with {score.registry_name} ({score.registry_size:,} patients).{own}"


def entered_values(score: PatientScore) -> list[tuple[str, str]]:
    pathology = tuple(map(source_field, HISTOLOGY))
    groups = {
        "Pathology": pathology,
        "Blood": BLOOD,
        "Clinical": tuple(key for key in score.values if key not in pathology + BLOOD),
    }
    lines = {
        name: "; ".join(
            f"{FIELDS[key].label}: {FIELDS[key].describe(score.values[key])}"
            for key in keys
            if key in score.values
        )
        for name, keys in groups.items()
    }
    return [(name, line) for name, line in lines.items() if line]


def contribution_chart(index: IndexScore, name: str = "HAI") -> Chart:
    parts = sorted(index.contributions, key=lambda part: -abs(part.points))
    names = [
        f"{part.label}: {'unknown' if part.imputed else part.value}{' †' * part.against_biology}"
        for part in parts
    ]
    caption = f"Against the registry's average patient, who scores {index.average:.0f}."
    if any(part.imputed for part in parts):
        caption += " An unknown counts as the registry's typical value."
    if any(part.against_biology for part in parts):
        caption += " † Fitted with a sign opposite to what biology suggests."
    points = {"": [part.points for part in parts]}
    return bar_chart(f"What makes up {name}", names, points, f"{name} points", caption)


def place_chart(index: IndexScore, name: str = "HAI") -> Chart:
    y = number_axis("Patients", 0, 4, 1.1 * np.array(index.histogram))
    marks: list[Mark] = [
        histogram(np.linspace(0, 100, len(index.histogram) + 1), index.histogram),
        vertical(index.median, y, "Median"),
        vertical(index.value, y, "This patient", tone=1),
    ]
    return Chart("Place in the registry", number_axis(name, 0, 100), y, marks, _place(index))


def similar_table(score: PatientScore) -> tuple[list[str], list[list[str]]]:
    """A header, and a row for each similar patient in order. It holds no id."""
    keys = [key for key in _SIMILAR_COLUMNS if any(key in other.values for other in score.similar)]
    rows = [
        [_nodes(other), f"{other.distance:.2f}"]
        + [FIELDS[key].describe(other.values.get(key)) for key in keys]
        for other in score.similar
    ]
    return ["Nodes", "Distance", *(_SIMILAR_COLUMNS[key] for key in keys)], rows


def similar_summary(score: PatientScore) -> str:
    known = [other.node_positive for other in score.similar if other.node_positive is not None]
    outcomes = "Their nodal status is unknown."
    if known:
        outcomes = f"Node-positive: {sum(known)} of the {len(known)} with a known status."
    return (
        f"{outcomes} These are analogies, not a probability. Gower distance runs from 0 (alike) "
        "to 1."
    )


def _nodes(other: SimilarPatient) -> str:
    return {True: "Positive", False: "Negative", None: "unknown"}[other.node_positive]


def _points(index: IndexScore) -> str:
    return f"{index.value:.0f} of 100"


def _place(index: IndexScore) -> str:
    return f"Above {index.percentile:.0%} of the registry (median {index.median:.0f})."
