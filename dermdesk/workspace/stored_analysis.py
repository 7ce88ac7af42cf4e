"""An analysis as JSON and arrays. Fields that a later release adds or drops do not break it."""

import io
import json
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from dermdesk.checklist.weighted import Curve, WeightedChecklist
from dermdesk.inference.prediction import Evidence, ModelIdentity, Prediction

_HEAT = "heat_"


def prediction_to_json(prediction: Prediction) -> str:
    return json.dumps(asdict(prediction), separators=(",", ":"), default=float)


def prediction_from_json(text: str) -> Prediction:
    stored = json.loads(text)
    stored["model"] = ModelIdentity(**_known(ModelIdentity, stored["model"]))
    if checklist := stored.get("checklist"):
        for curve in "predicted", "confirmed":
            checklist[curve] = Curve(**_known(Curve, checklist[curve]))
        stored["checklist"] = WeightedChecklist(**_known(WeightedChecklist, checklist))
    return Prediction(**_known(Prediction, stored))


def _known(kind: type, stored: dict[str, Any]) -> dict[str, Any]:
    names = {field.name for field in fields(kind)}
    return {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in stored.items()
        if name in names
    }


def evidence_to_bytes(evidence: Evidence) -> bytes:
    arrays: dict[str, Any] = {_HEAT + key: heat for key, heat in evidence.heat_maps.items()}
    arrays |= {"lesion_mask": evidence.lesion_mask, "embedding": evidence.embedding}
    halved = {key: array.astype("<f2") for key, array in arrays.items() if array is not None}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, **halved)
    return buffer.getvalue()


def evidence_from_bytes(data: bytes) -> Evidence:
    with np.load(io.BytesIO(data), allow_pickle=False) as stored:
        arrays = {key: stored[key].astype(np.float32) for key in stored.files}
    heat_maps = {k.removeprefix(_HEAT): v for k, v in arrays.items() if k.startswith(_HEAT)}
    return Evidence(heat_maps, arrays.get("lesion_mask"), arrays.get("embedding"))
