"""Synthetic predictions, for tests of everything downstream of a model."""

from dermdesk.checklist.criteria import CRITERIA, CRITERION_KEYS
from dermdesk.checklist.weighted import Curve, WeightedChecklist
from dermdesk.inference.diagnoses import DIAGNOSES
from dermdesk.inference.prediction import ModelIdentity, Prediction

MODEL = ModelIdentity("test", "1", "0" * 64, case_mix="Probabilities assume a synthetic mix.")
CHECKLIST = WeightedChecklist(
    {c.key: float(c.points) for c in CRITERIA}, Curve(0.9, -3.5), Curve(0.9, -3.5)
)


def prediction(melanoma=0.6, criteria=0.7):
    diagnoses = dict.fromkeys(DIAGNOSES, 0.0) | {"mel": melanoma, "nv": 1 - melanoma}
    return Prediction(
        MODEL,
        "cpu",
        criteria=dict.fromkeys(CRITERION_KEYS, criteria),
        checklist=CHECKLIST,
        diagnoses=diagnoses,
        melanoma_probability=melanoma,
        carcinoma_probability=0.0,
        malignant_probability=melanoma,
        thresholds=dict.fromkeys(CRITERION_KEYS, 0.5) | {"melanoma": 0.05, "carcinoma": 0.1},
    )


def unsuitable():
    return Prediction(MODEL, "cpu", unsuitable="The photo is too dark.", checklist=CHECKLIST)
