"""The cohort's tables."""

from collections.abc import Iterator

from dermdesk.registry.study.result import Study
from dermdesk.reports.study.section import FIGURE, P_VALUE, TEXT, WHOLE, Block, Cell, Table
from dermdesk.stats.groups import Count

_GROUPS = {"All": FIGURE, "Node-positive": FIGURE, "Node-negative": FIGURE}


def cohort(study: Study) -> Iterator[Block]:
    numbers: list[list[Cell]] = []
    findings: list[list[Cell]] = []
    for each in study.cohort:
        groups = each.everyone, each.node_positive, each.node_negative
        if isinstance(each.everyone, Count):
            findings.append([each.label, each.missing, *groups, each.odds_ratio, each.p, each.auc])
        else:
            numbers.append([each.label, each.missing, *groups, each.p, each.auc])
    head, tail = {"Variable": TEXT, "Missing": WHOLE} | _GROUPS, {"p": P_VALUE, "AUC": ".2f"}
    if numbers:
        note = (
            "Median (quartiles), Mann–Whitney p, and AUC (95% interval) for a higher value "
            "pointing to metastasis."
        )
        if limited := [
            f"{each.label} ({each.at_limit:,})" for each in study.cohort if each.at_limit
        ]:
            note += f" Given as a reporting limit: {'; '.join(limited)}."
        yield Table("Measurements by nodal status", head | tail, numbers, note)
    if findings:
        note = (
            "Count of those known, odds ratio (95% interval) and Fisher's p. Among this many "
            "uncorrected tests, a few will be under 0.05 by chance."
        )
        yield Table("Findings by nodal status", head | {"Odds ratio": ".2f"} | tail, findings, note)
    if study.sensitivity:
        yield Table(
            "Sensitivity analyses",
            {
                "Analysis": TEXT,
                "Patients": WHOLE,
                "Node-positive": WHOLE,
                "HAI AUC": ".3f",
                "IMDI AUC": ".3f",
            },
            [
                [run.name, run.patients, run.events, run.hai_auc, run.imdi_auc]
                for run in study.sensitivity
            ],
            "Each is the whole cross-validation again. A dash means no such variables, or "
            "under 10 patients of either status.",
        )
