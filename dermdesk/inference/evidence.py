"""Heat maps and the outline, from the network's coarse maps to the whole photo."""

import numpy as np
from numpy.typing import NDArray

from dermdesk.imaging.preprocess import Framing
from dermdesk.inference.runtime import Arrays
from dermdesk.stats.logistic import sigmoid

_HEAT_SIDE, _MASK_SIDE = 96, 256
# The share of a lesion that may lie outside the oval before the clinician is told.
_UNREAD = 0.05


def heat_maps(
    outputs: Arrays, framing: Framing, labels: dict[str, float], classes: NDArray | None
) -> dict[str, NDArray[np.float32]]:
    """A map for each label, and one for the likeliest diagnosis against the others."""
    field = outputs.get("field")
    # The best of many poor places is no evidence, so a map fades with its probability.
    maps = {
        key: _peaks(outputs["label_maps"][index], field) * min(1.0, 2 * probability)
        for index, (key, probability) in enumerate(labels.items())
    }
    if classes is not None and "class_maps" in outputs:
        shares = outputs["class_maps"]
        maps["diagnosis"] = _peaks(shares[classes.argmax()] - shares.mean(axis=0), field)
    return {key: framing.restore(values, _HEAT_SIDE) for key, values in maps.items()}


def lesion_mask(outputs: Arrays, framing: Framing) -> NDArray[np.float32] | None:
    if "mask" not in outputs:
        return None
    return framing.restore(sigmoid(outputs["mask"]).astype(np.float32), _MASK_SIDE)


def partly_unread(outputs: Arrays) -> bool:
    """Whether the lesion runs into the corners, which a model with a round field leaves out."""
    if "field" not in outputs or "mask" not in outputs:
        return False
    rows, columns = outputs["field"].shape
    points = (outputs["mask"] > 0).reshape(rows, -1, columns, outputs["mask"].shape[1] // columns)
    lesion = points.sum(axis=(1, 3))
    return bool(lesion[outputs["field"] < 0.5].sum() > _UNREAD * lesion.sum())


def _peaks(values: NDArray[np.float32], field: NDArray[np.float32] | None) -> NDArray[np.float32]:
    read = np.ones(values.shape, bool) if field is None else field > 0.5
    above = np.maximum(values - np.median(values[read]), 0) * read
    return (above / max(float(above.max()), 1e-6)).astype(np.float32)
