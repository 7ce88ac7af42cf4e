"""The diagnoses that a model tells apart, described once."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np


DIAGNOSES = {
    "mel": "Melanoma",
    "nv": "Nevus",
    "bcc": "Basal cell carcinoma",
    "akiec": "Actinic keratosis or Bowen's disease",
    "scc": "Squamous cell carcinoma",
    "bkl": "Seborrheic or lichenoid keratosis, lentigo",
    "df": "Dermatofibroma",
    "vasc": "Vascular lesion",
    "other": "Other",
}
CARCINOMAS = ("bcc", "akiec", "scc")
MALIGNANT = ("mel", *CARCINOMAS)

# The classes of a model that tells no diagnoses apart.
BINARY_CLASSES = ("benign", "malignant")


def estimates[Share: (float, np.ndarray)](
    probabilities: Mapping[str, Share],
) -> dict[str, Share]:
    """The "melanoma", "carcinoma" and "malignant" probabilities that a model's classes give."""
    groups = {"melanoma": ("mel",), "carcinoma": CARCINOMAS, "malignant": (*MALIGNANT, "malignant")}
    found = {
        name: [probabilities[k] for k in keys if k in probabilities]
        for name, keys in groups.items()
    }
    return {name: sum(parts[1:], parts[0]) for name, parts in found.items() if parts}
