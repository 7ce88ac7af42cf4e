"""A model's prediction and the clinician's findings, joined into the one result that is shown."""

from dataclasses import dataclass
from typing import Any, Literal

from dermdesk.checklist.criteria import CLASSIC_THRESHOLD, CRITERIA, Criterion
from dermdesk.checklist.findings import ALARMS, SITES, SITES_OUTSIDE_CHECKLIST, Findings
from dermdesk.inference.diagnoses import DIAGNOSES
from dermdesk.inference.prediction import Prediction

SUSPICIOUS = "Suspicious"
BELOW_THRESHOLD = "Below the threshold; melanoma is not excluded"
NOT_ASSESSED = "Not assessed; melanoma is not excluded"
TRIAL_NOTICE = "Trial model: it is not fully trained, and its scores mean nothing."
PARTLY_UNREAD = "The lesion runs past the oval that the model reads. Check its edges yourself."


@dataclass(frozen=True)
class ChecklistLine:
    criterion: Criterion
    # The model's own answer, which stays beside the clinician's.
    probability: float | None
    model_present: bool | None
    # The answer that counts, and whose it is. None while nobody has given one.
    present: bool | None
    source: Literal["model", "clinician"] | None
    weight: float | None

    @property
    def value(self) -> float | None:
        return float(bool(self.present)) if self.source == "clinician" else self.probability

    @property
    def contribution(self) -> float | None:
        """This line's part of the weighted score."""
        return None if self.weight is None or self.value is None else self.weight * self.value


@dataclass(frozen=True)
class Assessment:
    prediction: Prediction
    findings: Findings
    lines: tuple[ChecklistLine, ...]
    # The scores are None until all seven lines have an answer.
    classic_score: int | None
    weighted_score: float | None
    checklist_probability: float | None
    # None when nothing flags the lesion but the model could not judge it either.
    suspicious: bool | None
    reasons: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def headline(self) -> str:
        return {True: SUSPICIOUS, False: BELOW_THRESHOLD, None: NOT_ASSESSED}[self.suspicious]

    def to_json(self) -> dict[str, Any]:
        prediction, model = self.prediction, self.prediction.model
        criteria = {
            line.criterion.key: {
                "probability": line.probability,
                "present": line.present,
                "source": line.source,
            }
            for line in self.lines
        }
        shares = prediction.diagnoses
        result: dict[str, Any] = {
            "status": "unsuitable" if prediction.unsuitable else "ok",
            "warnings": list(self.warnings),
            "criteria": criteria if any(line.source for line in self.lines) else None,
            "classic_score": self.classic_score,
            "weighted_score": self.weighted_score,
            "checklist_probability": self.checklist_probability,
            "melanoma_probability": prediction.melanoma_probability,
            "malignant_probability": prediction.malignant_probability,
            "diagnoses": {key: shares.get(key) for key in DIAGNOSES} if shares else None,
            "suspicious": self.suspicious,
            "reasons": list(self.reasons),
            "model": {
                "name": model.name,
                "version": model.version,
                "sha256": model.sha256,
                "trial": model.trial,
            },
            "device": prediction.device,
        }
        return result | ({"attributes": prediction.attributes} if prediction.attributes else {})


def percent(probability: float) -> str:
    """A probability as shown everywhere. It never reads as 0% or 100%: no model is that sure."""
    if probability < 0.01:
        return "<1%"
    if probability > 0.99:
        return ">99%"
    return f"{probability:.1%}" if probability < 0.0995 else f"{probability:.0%}"


def assess(prediction: Prediction, findings: Findings | None = None) -> Assessment:
    """Instant and free of the model, so that the scores can follow every click."""
    findings = findings or Findings()
    lines = tuple(_line(criterion, prediction, findings) for criterion in CRITERIA)
    points = sum(line.criterion.points for line in lines if line.present)
    values = {line.criterion.key: line.value for line in lines if line.value is not None}
    complete = len(values) == len(lines)

    weighted_score = checklist_probability = None
    if complete and prediction.checklist:
        weighted_score = sum(line.contribution or 0.0 for line in lines)
        checklist_probability = prediction.checklist.probability(
            values, frozenset(findings.criteria)
        )

    model_reasons = _model_reasons(prediction)
    reasons = list(model_reasons or ())
    if points >= CLASSIC_THRESHOLD:
        reasons.append(
            f"The classic score is {'' if complete else 'at least '}{points} "
            f"(threshold {CLASSIC_THRESHOLD})."
        )
    if alarms := [name.lower() for key, name in ALARMS.items() if key in findings.alarms]:
        reasons.append(f"Reported: {', '.join(alarms)}.")

    warnings = [TRIAL_NOTICE] if prediction.model.trial else []
    if prediction.unsuitable:
        warnings.append(prediction.unsuitable)
    warnings += prediction.warnings
    if prediction.partly_unread:
        warnings.append(PARTLY_UNREAD)
    if complete and model_reasons is not None:
        warnings += _disagreement(points, bool(model_reasons))
    if findings.site in SITES_OUTSIDE_CHECKLIST:
        warnings.append(
            f"The 7-point checklist was not made for this site ({SITES[findings.site].lower()}): "
            "melanoma there shows other signs and can score 0."
        )

    return Assessment(
        prediction=prediction,
        findings=findings,
        lines=lines,
        classic_score=points if complete else None,
        weighted_score=weighted_score,
        checklist_probability=checklist_probability,
        suspicious=True if reasons else None if model_reasons is None else False,
        reasons=tuple(reasons),
        warnings=tuple(warnings),
    )


def _line(criterion: Criterion, prediction: Prediction, findings: Findings) -> ChecklistLine:
    key = criterion.key
    probability = model_present = None
    if prediction.criteria and prediction.thresholds:
        probability = prediction.criteria[key]
        model_present = probability >= prediction.thresholds[key]
    weight = prediction.checklist.weights[key] if prediction.checklist else None
    if key in findings.criteria:
        present = findings.criteria[key]
        return ChecklistLine(criterion, probability, model_present, present, "clinician", weight)
    source: Literal["model"] | None = None if probability is None else "model"
    return ChecklistLine(criterion, probability, model_present, model_present, source, weight)


def _model_reasons(prediction: Prediction) -> list[str] | None:
    """Each estimate that reaches its threshold, or None when the model judged nothing."""
    estimates = {
        "melanoma": prediction.melanoma_probability,
        "carcinoma": prediction.carcinoma_probability,
        "malignant": prediction.malignant_probability,
    }
    thresholds = prediction.thresholds or {}
    judged = {key: p for key, p in estimates.items() if p is not None and key in thresholds}
    if not judged:
        return None
    return [
        f"The model's {key} estimate is {percent(p)} (threshold {percent(thresholds[key])})."
        for key, p in judged.items()
        if p >= thresholds[key]
    ]


def _disagreement(points: int, model_flags: bool) -> list[str]:
    if model_flags == (points >= CLASSIC_THRESHOLD):
        return []
    score, model = ("below", "reaches") if model_flags else ("at or above", "is below")
    return [
        f"The classic score and the model disagree: the score is {score} {CLASSIC_THRESHOLD}, "
        f"but the model's estimate {model} its threshold."
    ]
