"""The indices, their phenotypes, odds ratios and rule."""

from collections.abc import Iterator

import numpy as np

from dermdesk.registry.profile import PHENOTYPES
from dermdesk.registry.study.result import Study
from dermdesk.reports.chart import GUIDE, Chart, Line, Mark, name_axis, number_axis, vertical
from dermdesk.reports.chart_kinds import interval_chart
from dermdesk.reports.study.patient_points import patient_points, thinning_note
from dermdesk.reports.study.performance import threshold_table
from dermdesk.reports.study.section import (
    FIGURE,
    P_VALUE,
    PERCENT,
    TEXT,
    WHOLE,
    Block,
    Table,
    p_equals,
    write,
)

APPARENT = (
    "“Apparent” figures use indices that have seen these patients' outcomes, and are optimistic."
)


def indices(study: Study) -> Iterator[Block]:
    if "imdi" in study.medians:
        yield _phenotype_chart(study)
    if "hai" in study.medians:
        yield _status_chart(study)
    if study.phenotypes:
        yield _phenotype_table(study)
    if study.separation:
        yield Table(
            "Indices by nodal status",
            {
                "Index": TEXT,
                "Node-positive": FIGURE,
                "Node-negative": FIGURE,
                "AUC": ".3f",
                "p": P_VALUE,
            },
            [[s.name, s.node_positive, s.node_negative, s.auc, s.p] for s in study.separation],
            "Median (quartiles). The printed HAI is the paper's equation, a ranking that was "
            "not fitted here, so its p is a rank test's."
            + f" The others' come from the permutations. {APPARENT}"
            * study.hai_fitted,
        )
    if study.coefficients:
        yield Table(
            "What the indices are made of",
            {
                "Index": TEXT,
                "Component": TEXT,
                "Coefficient": ".2f",
                "Imputed": WHOLE,
                "Sign": TEXT,
            },
            [
                [
                    c.index,
                    c.label,
                    c.coefficient,
                    c.imputed,
                    "Contradicts biology" if c.against_biology else "As expected",
                ]
                for c in study.coefficients
            ],
            "Log-odds for one standard deviation (bootstrap 95% interval). Correlated components "
            "share their weight, so a sign can turn by chance.",
        )
    if rule := study.rule:
        yield threshold_table(
            "The one-split HAI rule",
            {
                "Cross-fitted": rule.cross_fitted,
                f"Apparent, HAI > {rule.threshold.value:.1f}": rule.apparent,
            },
            "Cross-fitted: the split is found again in each fold. Over the bootstrap samples its "
            f"median (quartiles) was {write(rule.bootstrap_threshold, '.1f')}; 95% lay from "
            f"{rule.threshold.low:.1f} to {rule.threshold.high:.1f}, and "
            f"{rule.within_five_points:.0%} within 5 points of this one. It describes this "
            "registry, and is no clinical cut-off.",
        )


def odds_ratios(study: Study) -> Iterator[Block]:
    if not study.odds_ratios:
        return
    yield interval_chart(
        "Adjusted odds ratios",
        {each.label: each.cross_fitted for each in study.odds_ratios},
        "Odds ratio of nodal metastasis",
        1,
        "Firth's regression on cross-fitted indices, with 95% profile intervals.",
        ratios=True,
    )
    yield Table(
        "Firth regression",
        {
            "Term": TEXT,
            "Cross-fitted odds ratio": ".2f",
            "p": P_VALUE,
            "p from": TEXT,
            "Apparent odds ratio": ".2f",
        },
        [
            [each.label, each.cross_fitted, each.p, each.p_from, each.apparent]
            for each in study.odds_ratios
        ],
        "Terms are adjusted for each other, and any interaction for HAI and IMDI. An index's "
        "interval ignores that the index was itself fitted: where it disagrees with the "
        f"permutation p, trust the p, which is one-sided for HAI and IMDI. {APPARENT}",
    )


def _phenotype_table(study: Study) -> Table:
    note = "Phenotypes compare a patient with this registry's medians. None of them means low risk."
    if not study.permutations:
        rows = [(each.phenotype, each.apparent, each.rate) for each in study.phenotypes]
        return Table(
            "Phenotypes", {"Phenotype": TEXT, "Node-positive": WHOLE, "Rate": PERCENT}, rows, note
        )
    return Table(
        "Phenotypes",
        {
            "Phenotype": TEXT,
            "Node-positive, cross-fitted": WHOLE,
            "Rate": PERCENT,
            "Node-positive, apparent": WHOLE,
        },
        [
            [each.phenotype, each.cross_fitted, each.rate, each.apparent]
            for each in study.phenotypes
        ],
        f"{note} Difference in rates: permutation {p_equals(study.permutations.phenotype_p)}.",
    )


def _phenotype_chart(study: Study) -> Chart:
    scores = study.scores.dropna(subset=["hai", "imdi"])
    groups = {each.label: (scores["phenotype"] == each.label).to_numpy() for each in PHENOTYPES[:4]}
    x, y, median = number_axis("HAI", 0, 100), number_axis("IMDI", 0, 100), study.medians["imdi"]
    marks: list[Mark] = [
        vertical(study.medians["hai"], y),
        Line([x.low, x.high], [median, median], tone=GUIDE, width=1),
        *patient_points(
            study,
            scores.index.to_numpy(),
            scores["hai"].to_numpy(),
            scores["imdi"].to_numpy(),
            groups,
        ),
    ]
    caption = "Filled points are node-positive. The lines are the medians. Apparent scores."
    return Chart("HAI against IMDI", x, y, marks, caption + thinning_note(len(scores)))


def _status_chart(study: Study) -> Chart:
    scores = study.scores.dropna(subset=["hai"])
    status = scores["node_positive"].map({1: "Node-positive", 0: "Node-negative"}).fillna("Unknown")
    names = [
        name for name in ("Node-positive", "Node-negative", "Unknown") if (status == name).any()
    ]
    height = -status.map(names.index).to_numpy(float)
    height += np.random.default_rng(0).uniform(-0.3, 0.3, len(scores))
    y, everyone = name_axis(names), {"": np.ones(len(scores), bool)}
    marks: list[Mark] = [
        vertical(study.medians["hai"], y, "Median"),
        *patient_points(study, scores.index.to_numpy(), scores["hai"].to_numpy(), height, everyone),
    ]
    if study.rule:
        marks.append(vertical(study.rule.threshold.value, y, "One-split rule", tone=1))
    name, caption = (
        ("HAI", "Apparent scores.") if study.hai_fitted else ("Printed HAI", "A ranking only.")
    )
    return Chart(
        f"{name} by nodal status",
        number_axis(name, 0, 100),
        y,
        marks,
        caption + thinning_note(len(scores)),
    )
