"""The study in plain words: what was found, how sure it is, and what the data could not support."""

from collections.abc import Iterator

from dermdesk.registry.nodal_risk import well_calibrated
from dermdesk.registry.study.result import Study
from dermdesk.reports.study.section import PERCENT, Block, Passage, p_equals, write
from dermdesk.stats.estimate import Estimate

NO_DECISION = (
    "This describes one registry. It sets no threshold for care, and is no reason to withhold a "
    "sentinel biopsy from anyone."
)
_WIDE_INTERVAL = 0.1
_HEADLINES = {
    (): "No link between the indices and nodal metastasis was shown in this registry.",
    ("hai",): "More aggressive histology (HAI) goes with nodal metastasis in this registry.",
    ("imdi",): (
        "The blood values (IMDI) go with nodal metastasis here; the histology (HAI) was not "
        "shown to."
    ),
    ("hai", "imdi"): (
        "Both the histology (HAI) and the blood values (IMDI) go with nodal metastasis here."
    ),
}


def summary(study: Study) -> Iterator[Block]:
    yield Passage("What was found", list(_found(study)))
    yield Passage("How sure it is", [*_certainty(study), NO_DECISION])
    if study.warnings:
        yield Passage("What the data could not support", study.warnings)


def headline(study: Study) -> str:
    if not study.hai_fitted:
        return "This registry can be described, but no index can be fitted on it."
    if not study.permutations:
        return "No conclusion yet: the test against chance has not finished."
    return _HEADLINES[study.findings]


def auc_words(auc: Estimate) -> str:
    return f"AUC {auc.value:.2f}, 95% interval {auc.low:.2f} to {auc.high:.2f}"


def gain_words(gain: Estimate, subject: str, other: str) -> str:
    """`gain` is the subject's AUC less the other's."""
    verdict = "was not clearly different from"
    if gain.low > 0 or gain.high < 0:
        verdict = f"did {'better' if gain.low > 0 else 'worse'} than"
    return f"{subject} {verdict} {other}: AUC difference {write(gain, '+.3f')}."


def reversed_gain(gain: Estimate) -> Estimate:
    return Estimate(-gain.value, -gain.high, -gain.low)


def _found(study: Study) -> Iterator[str]:
    yield (
        f"Of {study.registry_patients:,} patients, {study.patients:,} have both a Breslow "
        f"thickness and a nodal status, and {study.events:,} of those are node-positive."
    )
    if not study.hai_fitted and study.hai_components:
        yield "Patients are ranked by the paper's printed HAI equation, which gives no probability."
    if not (tests := study.permutations):
        return
    models, hai = study.models.performance, study.models.performance["hai"]
    evidence = f"{auc_words(hai.auc)}; permutation {p_equals(tests.hai.p)}"
    if "hai" in study.findings:
        yield (
            "Given one node-positive and one node-negative patient whom it had not seen, HAI ranks "
            f"the positive one higher {hai.auc.value:.0%} of the time ({evidence}). Chance is 50%."
        )
        if thickness := models["breslow"].against_reference:
            yield gain_words(reversed_gain(thickness.auc), "HAI", "Breslow thickness alone")
    else:
        yield (
            f"HAI did no better than chance on patients whom it had not seen ({evidence}). That "
            "does not show that there is no link: a small registry can miss a real one."
        )
    if tests.imdi:
        verdict = (
            "did better than chance" if "imdi" in study.findings else "was not shown to beat chance"
        )
        yield (
            f"IMDI alone {verdict} ({auc_words(models['imdi'].auc)}; permutation "
            f"{p_equals(tests.imdi.p)}, against a bar of 0.01 for this second question)."
        )
        if study.findings and (added := models["indices"].against_reference):
            yield gain_words(added.auc, "HAI with IMDI and BHDS", "HAI alone")


def _certainty(study: Study) -> Iterator[str]:
    if not study.permutations or not study.conformal:
        return
    hai = study.models.performance["hai"]
    if (width := hai.auc.high - hai.auc.low) > _WIDE_INTERVAL:
        yield (
            f"With {study.events:,} node-positive patients the intervals are wide: the AUC's "
            f"interval spans {width:.2f}. For scale, the Melanoma Institute Australia model "
            "reached 0.74 on 3,477 patients."
        )
    if "hai" in study.findings:
        slope, error = hai.calibration.slope.value, hai.calibration.ici
        verdict = (
            "reasonably"
            if well_calibrated(hai.calibration)
            else "too poorly to give to a new patient"
        )
        yield (
            f"HAI's probabilities match the observed rates {verdict}: off by {100 * error:.0f} "
            f"percentage points on average, with a calibration slope of {slope:.2f} (1 is ideal)."
        )
        sets = study.conformal
        yield (
            "The 90% conformal sets held the true status for "
            f"{write(sets.coverage_positive.value, PERCENT)} of node-positive and "
            f"{write(sets.coverage_negative.value, PERCENT)} of node-negative patients, and left "
            f"both open for {1 - sets.single:.0%} of all."
        )
    else:
        yield (
            "The other pages are exploratory: among so many figures, some will stand out by chance."
        )
    yield (
        "All of this is internal validation. Save the fitted study and validate it on another "
        "registry or a later year."
    )
