"""Tables and charts of models' performance, for a study and for its validation."""

from collections.abc import Iterator, Mapping

import numpy as np

from dermdesk.registry.study.index_results import Conformal
from dermdesk.registry.study.models import MODEL_NAMES
from dermdesk.reports.chart import GUIDE, Chart, Line, number_axis
from dermdesk.reports.chart_kinds import calibration_chart, roc_chart
from dermdesk.reports.study.section import P_VALUE, PERCENT, TEXT, WHOLE, Cell, Table
from dermdesk.stats.performance import (
    DECISION_THRESHOLDS,
    QUOTED_THRESHOLDS,
    Performance,
    treat_all,
)
from dermdesk.stats.threshold import ThresholdMetrics

Models = Mapping[str, Performance]

_DRAWN = ("hai", "breslow", "imdi", "integrated", "random_forest")
_THRESHOLD_COLUMNS = {
    "Sensitivity": PERCENT,
    "Specificity": PERCENT,
    "PPV": PERCENT,
    "NPV": PERCENT,
    "Balanced accuracy": ".2f",
    "F1": ".2f",
    "MCC": ".2f",
}


def performance_charts(models: Models, prevalence: float) -> Iterator[Chart]:
    drawn = {MODEL_NAMES[key]: models[key].curves for key in _DRAWN if key in models}
    yield roc_chart(
        "ROC curves",
        {name: curves.roc for name, curves in drawn.items()},
        "On patients whom the model had not seen. The diagonal is chance.",
    )
    yield calibration_chart(
        "Calibration",
        {name: curves.calibration for name, curves in list(drawn.items())[:2]},
        "Patients in equal groups by predicted risk. The diagonal is ideal.",
    )
    lines = [
        Line(DECISION_THRESHOLDS, treat_all(prevalence), "Biopsy all", GUIDE),
        Line(DECISION_THRESHOLDS, 0 * DECISION_THRESHOLDS, "Biopsy none", GUIDE, 1, dashed=False),
    ]
    for tone, (name, curves) in enumerate(drawn.items()):
        lines.append(Line(DECISION_THRESHOLDS, curves.net_benefit, name, tone))
    yield Chart(
        "Decision curves",
        number_axis("Threshold probability", 0, np.max(DECISION_THRESHOLDS), percent=True),
        number_axis("Net benefit", -0.15 * prevalence, prevalence),
        lines,
        "Higher is better. It describes this cohort, and is no rule for care.",
    )


def discrimination_table(models: Models, kfold_auc: Mapping[str, float], note: str) -> Table:
    columns = {
        "Model": TEXT,
        "Patients": WHOLE,
        "ROC AUC": ".3f",
        "PR-AUC": ".3f",
        "Brier score": ".3f",
    }
    rows: list[list[Cell]] = [
        [
            MODEL_NAMES[key],
            each.patients,
            each.auc,
            each.pr_auc,
            each.brier,
            *[kfold_auc.get(key)] * bool(kfold_auc),
        ]
        for key, each in models.items()
    ]
    return Table(
        "Discrimination", columns | ({"k-fold AUC": ".3f"} if kfold_auc else {}), rows, note
    )


def performance_tables(models: Models, prevalence: float) -> Iterator[Table]:
    named = {MODEL_NAMES[key]: each for key, each in models.items()}
    yield Table(
        "Calibration",
        {"Model": TEXT, "Intercept": ".2f", "Slope": ".2f", "ICI": ".3f"},
        [
            [name, m.calibration.intercept, m.calibration.slope, m.calibration.ici]
            for name, m in named.items()
        ],
        "Ideal: intercept 0, slope 1, ICI 0. A slope under 1 means overconfidence.",
    )
    yield threshold_table(
        "Threshold metrics",
        {name: each.at_threshold for name, each in named.items()},
        f"A predicted risk of {models['hai'].threshold:.0%} or more, the study's prevalence, "
        "counts as positive.",
    )
    others = {name: m.against_reference for name, m in named.items() if m.against_reference}
    yield Table(
        "Differences from HAI alone",
        {
            "Model": TEXT,
            "ROC AUC": "+.3f",
            "DeLong p": P_VALUE,
            "PR-AUC": "+.3f",
            "Brier score": "+.3f",
        },
        [[name, gap.auc, gap.delong_p, gap.pr_auc, gap.brier] for name, gap in others.items()],
        "Each model less HAI alone, on the same patients. A lower Brier score is better.",
    )
    yield Table(
        "Reclassification",
        {
            "Model": TEXT,
            "Continuous NRI": "+.2f",
            "NRI p": P_VALUE,
            "IDI": "+.3f",
            "IDI p": P_VALUE,
        },
        [[name, gap.nri, gap.nri_p, gap.idi, gap.idi_p] for name, gap in others.items()],
        "Against HAI alone. Both measures can reward a model for mere overconfidence.",
    )
    everyone = treat_all(prevalence)
    rows: list[list[Cell]] = [["Biopsy all", *(everyone[p - 1] for p in QUOTED_THRESHOLDS)]]
    rows += [[name, *each.net_benefit.values()] for name, each in named.items()]
    yield Table(
        "Net benefit",
        {"Model": TEXT} | {f"At {percent}%": ".3f" for percent in QUOTED_THRESHOLDS},
        rows,
        "By threshold probability. Biopsying nobody has a net benefit of 0.",
    )


def threshold_table(title: str, calls: Mapping[str, ThresholdMetrics], note: str) -> Table:
    rows: list[list[Cell]] = [
        [name, m.sensitivity, m.specificity, m.ppv, m.npv, m.balanced_accuracy, m.f1, m.mcc]
        for name, m in calls.items()
    ]
    return Table(title, {"Model": TEXT} | _THRESHOLD_COLUMNS, rows, note)


def conformal_table(sets: Conformal) -> Table:
    return Table(
        "Conformal sets at 90%",
        {"Patients": TEXT, "Set holds the true status": PERCENT, "Set has one label": PERCENT},
        [
            ["All", sets.coverage, sets.single],
            ["Node-positive", sets.coverage_positive, sets.single_positive],
            ["Node-negative", sets.coverage_negative, sets.single_negative],
        ],
        f"For the HAI-only model. A set has {sets.mean_size:.2f} labels on average.",
    )
