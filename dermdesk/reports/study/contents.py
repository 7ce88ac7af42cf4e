"""Everything that is shown of a study or of its validation, in order."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from dermdesk.registry.nodal_risk import well_calibrated
from dermdesk.registry.study.external import Validation
from dermdesk.registry.study.result import Study
from dermdesk.reports.study import performance
from dermdesk.reports.study.cohort import cohort
from dermdesk.reports.study.explanation import explanation
from dermdesk.reports.study.indices import indices, odds_ratios
from dermdesk.reports.study.methods import methods
from dermdesk.reports.study.models import models
from dermdesk.reports.study.section import Block, Passage, Section, sections, write
from dermdesk.reports.study.structure import clusters, network
from dermdesk.reports.study.summary import (
    NO_DECISION,
    auc_words,
    gain_words,
    headline,
    reversed_gain,
    summary,
)


@dataclass(frozen=True, eq=False)
class Contents:
    title: str
    registry: str
    synthetic: bool
    headline: str
    # The summary is first.
    sections: list[Section]
    # A row for each patient, for the workbook alone.
    scores: pd.DataFrame | None = None


def study_contents(study: Study) -> Contents:
    parts = {
        "Summary": summary,
        "Cohort": cohort,
        "Indices": indices,
        "Odds ratios": odds_ratios,
        "Models": models,
        "Explanation": explanation,
        "Clusters": clusters,
        "Network": network,
        "Methods": methods,
    }
    made = sections({title: part(study) for title, part in parts.items()})
    return Contents(
        "Registry study", study.registry, study.synthetic, headline(study), made, study.scores
    )


def validation_contents(found: Validation) -> Contents:
    hai = found.models["hai"]
    verdict = "The saved HAI was not shown to tell these patients' nodal status apart."
    if hai.auc.low > 0.5:
        holds = well_calibrated(hai.calibration) and abs(hai.calibration.intercept.value) <= 0.5
        verdict = "The saved HAI ranks these patients better than chance, " + (
            "and its probabilities hold reasonably."
            if holds
            else "but its probabilities do not hold for them."
        )
    made = sections({"Summary": _validation_summary(found), "Models": _validation_models(found)})
    return Contents("Study validation", found.registry, found.synthetic, verdict, made)


def _validation_summary(found: Validation) -> Iterator[Block]:
    study, hai = found.study, found.models["hai"]
    words = [
        f"The study of {study.registry} ({study.patients:,} patients, {study.events:,} "
        f"node-positive) was applied to {found.patients:,} patients of {found.registry}, "
        f"{found.events:,} of them node-positive.",
        f"HAI here: {auc_words(hai.auc)}. In the study itself its held-out AUC was "
        f"{study.held_out_auc:.2f}.",
        f"It predicted {found.mean_predicted:.0%} node-positive, and "
        f"{found.events / found.patients:.0%} were. The calibration slope is "
        f"{write(hai.calibration.slope)}, where 1 is ideal.",
    ]
    if thickness := found.models["breslow"].against_reference:
        words.append(gain_words(reversed_gain(thickness.auc), "HAI", "Breslow thickness alone"))
    yield Passage("What was found", words)
    yield Passage("How sure it is", [*found.warnings, NO_DECISION])
    yield Passage(
        "Method",
        [
            "Nothing was refitted: imputation, scaling, coefficients, the rule's threshold and the "
            "conformal limits are the saved ones. AUCs have DeLong intervals, proportions Wilson "
            "intervals, and PR-AUC bootstrap intervals."
        ],
    )


def _validation_models(found: Validation) -> Iterator[Block]:
    prevalence, rule = found.events / found.patients, f"HAI > {found.study.rule_threshold:.1f}"
    yield from performance.performance_charts(found.models, prevalence)
    yield performance.discrimination_table(found.models, {}, "With 95% intervals.")
    yield from performance.performance_tables(found.models, prevalence)
    yield performance.threshold_table(
        "The one-split HAI rule", {rule: found.rule}, "At the saved threshold."
    )
    yield performance.conformal_table(found.conformal)
