"""Labelled cases through the analyzer, and their answers beside the truth."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from dermdesk.datasets.case import Case
from dermdesk.imaging.photo import read_photo
from dermdesk.imaging.preprocess import ANALYSIS_SIDE
from dermdesk.inference.analyzer import Analyzer
from dermdesk.inference.assessment import Assessment, assess
from dermdesk.inference.diagnoses import CARCINOMAS
from training.calibration.observations import each


@dataclass(frozen=True, eq=False)
class Outcome:
    case: Case
    assessment: Assessment
    # The overlap of the model's outline with the set's, where there are both.
    dice: float | None = None
    embedding: np.ndarray | None = None

    def estimates(self) -> dict[str, float | None]:
        prediction = self.assessment.prediction
        return {
            "melanoma": prediction.melanoma_probability,
            "carcinoma": prediction.carcinoma_probability,
            "malignant": prediction.malignant_probability,
            "checklist": self.assessment.checklist_probability,
            **(prediction.criteria or prediction.attributes or {}),
        }

    def truths(self) -> dict[str, float | None]:
        case, truths = self.case, dict[str, float | None](self.case.labels)
        if case.diagnosis:
            truths |= {
                "melanoma": case.diagnosis == "mel",
                "carcinoma": case.diagnosis in CARCINOMAS,
            }
        return truths | {"checklist": truths.get("melanoma"), "malignant": case.malignant}


def analyse_cases(analyzer: Analyzer, cases: list[Case]) -> list[Outcome]:
    def one(case: Case) -> Outcome:
        clinical = read_photo(case.clinical, ANALYSIS_SIDE) if case.clinical else None
        analysis = analyzer.analyze(read_photo(case.dermoscopic, ANALYSIS_SIDE), clinical)
        assessment, evidence = assess(analysis.prediction), analysis.evidence
        if evidence is None:
            return Outcome(case, assessment)
        dice = None
        if case.mask and evidence.lesion_mask is not None:
            with Image.open(case.mask) as outline:
                true = np.asarray(outline.convert("L")) > 127
            found = np.asarray(Image.fromarray(evidence.lesion_mask).resize(true.shape[::-1])) > 0.5
            dice = 2 * int((true & found).sum()) / max(1, int(true.sum() + found.sum()))
        return Outcome(case, assessment, dice, evidence.embedding)

    return list(each(one, cases, "Analysing"))


def by_source(outcomes: list[Outcome]) -> dict[str, list[Outcome]]:
    sources = dict.fromkeys(outcome.case.source for outcome in outcomes)
    return {source: [o for o in outcomes if o.case.source == source] for source in sources}


def paired(outcomes: list[Outcome], key: str) -> tuple[np.ndarray, np.ndarray]:
    """The truth and the estimate of `key`, for the cases that have both."""
    rows = [(outcome.truths().get(key), outcome.estimates().get(key)) for outcome in outcomes]
    table = np.array([row for row in rows if None not in row], float).reshape(-1, 2)
    return table[:, 0] > 0.5, table[:, 1]


def class_table(outcomes: list[Outcome], classes: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Each scored case's true class, and its probability of each class."""
    rows = [
        (classes.index(outcome.case.diagnosis), [diagnoses[key] for key in classes])
        for outcome in outcomes
        if (diagnoses := outcome.assessment.prediction.diagnoses)
        and outcome.case.diagnosis in classes
    ]
    return np.array([row[0] for row in rows], int), np.array([row[1] for row in rows])
