"""What a model said about one lesion's photos, before any clinician's input."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dermdesk.checklist.weighted import WeightedChecklist


@dataclass(frozen=True)
class ModelIdentity:
    name: str
    version: str
    sha256: str
    # A trial bundle is not fully trained. Everything that shows its results must say so.
    trial: bool = False
    # One sentence: the mix of cases that the probabilities assume.
    case_mix: str = ""


@dataclass(frozen=True)
class Prediction:
    """Plain data, complete without the model: a stored one gives the same scores for ever.

    What a bundle cannot give is None, and so is every score of an unsuitable photo.
    """

    model: ModelIdentity
    device: str
    # Why the dermoscopic photo got no score.
    unsuitable: str | None = None
    # The two photos appear to be in each other's place.
    swapped: bool = False
    # The lesion runs into the corners, which a model with a round field does not read.
    partly_unread: bool = False
    warnings: tuple[str, ...] = ()
    criteria: dict[str, float] | None = None
    # The labels of a model that was trained on others than the seven criteria.
    attributes: dict[str, float] | None = None
    checklist: WeightedChecklist | None = None
    diagnoses: dict[str, float] | None = None
    melanoma_probability: float | None = None
    carcinoma_probability: float | None = None
    malignant_probability: float | None = None
    # Keyed by criterion, and by "melanoma", "carcinoma" or "malignant" for the headline.
    thresholds: dict[str, float] | None = None


@dataclass(frozen=True, eq=False)
class Evidence:
    """The arrays of the same forward pass.

    A map is coarse and covers the whole upright dermoscopic photo: stretch it to the photo's size.
    """

    # 0 to 1, keyed by criterion and by "diagnosis".
    heat_maps: dict[str, NDArray[np.float32]]
    # The probability that each point belongs to the lesion: its outline lies at 0.5.
    lesion_mask: NDArray[np.float32] | None
    # Unit length, and comparable only between results of the same model.
    embedding: NDArray[np.float32] | None


@dataclass(frozen=True, eq=False)
class Analysis:
    prediction: Prediction
    # None for an unsuitable photo.
    evidence: Evidence | None = None
