"""A lesion's result in words, the same on paper and on the command line."""

from dermdesk.checklist.criteria import CLASSIC_THRESHOLD, MAX_POINTS, REVISED_THRESHOLD
from dermdesk.inference.assessment import Assessment, ChecklistLine, percent
from dermdesk.inference.diagnoses import DIAGNOSES
from dermdesk.inference.prediction import Prediction

RESEARCH_USE = (
    "For research use only. DermDesk is not a medical device, and this report is not a diagnosis. "
    "It does not replace a clinician's judgement or histopathology."
)
SYNTHETIC = "SYNTHETIC EXAMPLE: not a real patient"
TRIAL = "TRIAL MODEL: its scores mean nothing"
NOTHING = "–"
MALIGNANT = "All malignant diagnoses together"


def answer(present: bool | None) -> str:
    return {True: "Present", False: "Absent", None: "Not answered"}[present]


def decided_by(line: ChecklistLine) -> str:
    return line.source.capitalize() if line.source else NOTHING


def models_answer(line: ChecklistLine) -> str:
    if line.probability is None:
        return NOTHING
    return f"{answer(line.model_present)} ({percent(line.probability)})"


def scores(assessment: Assessment) -> list[tuple[str, str]]:
    """The checklist's scores, as far as there are any."""
    pairs = []
    if (points := assessment.classic_score) is not None:
        pairs.append(("Classic score", f"{points} of {MAX_POINTS}"))
        pairs += [
            (f"{name} threshold ({threshold})", "Reached" if points >= threshold else "Not reached")
            for name, threshold in (("Classic", CLASSIC_THRESHOLD), ("Revised", REVISED_THRESHOLD))
        ]
    if assessment.weighted_score is not None:
        pairs.append(("Weighted score", f"{assessment.weighted_score:.1f} of {MAX_POINTS}"))
    if assessment.checklist_probability is not None:
        pairs.append(
            ("Melanoma, from the checklist alone", percent(assessment.checklist_probability))
        )
    return pairs


def ranked_estimates(prediction: Prediction) -> list[tuple[str, float]]:
    """The diagnoses, likeliest first, and then all malignant ones together."""
    by_diagnosis = {"mel": prediction.melanoma_probability, **(prediction.diagnoses or {})}
    known = [(DIAGNOSES[key], p) for key, p in by_diagnosis.items() if p is not None]
    known.sort(key=lambda pair: -pair[1])
    if prediction.malignant_probability is not None:
        known.append((MALIGNANT, prediction.malignant_probability))
    return known


def estimates(prediction: Prediction) -> list[tuple[str, str]]:
    return [(name, percent(probability)) for name, probability in ranked_estimates(prediction)]


def about_model(prediction: Prediction) -> list[str]:
    model = prediction.model
    identity = f"Model: {model.name}, version {model.version} (checksum {model.sha256[:12]})."
    return [sentence for sentence in (model.case_mix, model.name and identity) if sentence]
