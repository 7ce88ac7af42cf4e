"""The comparison of models, and the test against chance."""

from collections.abc import Iterator

import numpy as np

from dermdesk.registry.study.models import validation_name
from dermdesk.registry.study.permutations import Permutations
from dermdesk.registry.study.result import Study
from dermdesk.reports.chart import Chart, number_axis, vertical
from dermdesk.reports.chart_kinds import histogram
from dermdesk.reports.study.performance import (
    conformal_table,
    discrimination_table,
    performance_charts,
    performance_tables,
)
from dermdesk.reports.study.section import P_VALUE, TEXT, WHOLE, Block, Table


def models(study: Study) -> Iterator[Block]:
    if not (performance := study.models.performance):
        return
    prevalence, tests = study.events / study.patients, study.permutations
    yield from performance_charts(performance, prevalence)
    if tests:
        yield _null_chart(tests)
    note = f"By {validation_name(study.patients, study.plan)}, with 95% intervals."
    if optimism := study.optimism:
        note += (
            f" By the bootstrap, HAI's AUC corrected for optimism is {optimism.corrected_auc:.3f} "
            f"(apparent {optimism.apparent_auc:.3f})."
        )
    yield discrimination_table(performance, study.models.kfold_auc, note)
    if tests:
        yield Table(
            "Permutation tests",
            {
                "Index": TEXT,
                "Patients": WHOLE,
                "AUC": ".3f",
                "AUC by chance": ".3f",
                "95th percentile": ".3f",
                "p": P_VALUE,
            },
            [
                [name, test.patients, test.auc, test.null_auc, test.null_95th_percentile, test.p]
                for name, test in (("HAI", tests.hai), ("IMDI", tests.imdi))
                if test
            ],
            f"By chance: the mean (middle 95%) over {tests.hai.permutations:,} permutations, "
            "each refitting the index.",
        )
    if study.conformal:
        yield conformal_table(study.conformal)
    yield from performance_tables(performance, prevalence)


def _null_chart(tests: Permutations) -> Chart:
    counts, edges = np.histogram(tests.null_areas, 25)
    y = number_axis("Permutations", 0, 1.05 * counts)
    return Chart(
        "HAI against chance",
        number_axis("Held-out AUC", edges, tests.hai.auc),
        y,
        [
            histogram(edges, counts, "Shuffled nodal status"),
            vertical(tests.hai.auc, y, "True nodal status", 1),
        ],
        "The further right of the shuffled results, the less likely a fluke.",
    )
