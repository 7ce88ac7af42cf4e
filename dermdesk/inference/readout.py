"""The linear last step of a model: calibration, corrections and the check of a photo's kind.

All of it is fitted on what the ONNX graphs put out, so it can be refitted without torch.
"""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from dermdesk.inference.runtime import Arrays
from dermdesk.stats.logistic import sigmoid

# What a photo may be in place of a dermoscopic view of a lesion. The gate has a margin for each.
KINDS = ("not_skin", "close_up", "no_lesion", "unfamiliar")


@dataclass(frozen=True, eq=False)
class Linear:
    """`share` × the network's logits + `weights` · the encoder's summary + `bias`."""

    share: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    @staticmethod
    def identity(features: int, outputs: int) -> Linear:
        return Linear(np.ones(outputs), np.zeros((features, outputs)), np.zeros(outputs))

    def __call__(self, logits: np.ndarray, summary: np.ndarray) -> np.ndarray:
        return self.share * logits + summary @ self.weights + self.bias

    def then(self, later: Linear) -> Linear:
        """One step that does this one and then `later`."""
        return Linear(
            later.share * self.share,
            later.share * self.weights + later.weights,
            later.share * self.bias + later.bias,
        )


@dataclass(frozen=True, eq=False)
class Gate:
    """Tells the `KINDS` from the encoder's summary, and places a lesion among other lesions."""

    centre: np.ndarray
    spread: np.ndarray
    # The main directions in which standardised summaries of skin vary.
    basis: np.ndarray
    # Log-odds of each kind but the last, which is the distance from the basis.
    weights: np.ndarray
    # A photo is of a kind when its score passes the limit. Infinite where nothing was learned.
    limits: np.ndarray
    # A clinical photo whose close-up score is under the first, or whose distance is over the
    # second, is set aside.
    clinical_limits: np.ndarray
    embedding: np.ndarray

    def standardise(self, summaries: np.ndarray) -> np.ndarray:
        return (summaries - self.centre) / self.spread

    def scores(self, summaries: np.ndarray) -> np.ndarray:
        """[views, kinds]."""
        standard = self.standardise(summaries)
        residual = standard - standard @ self.basis @ self.basis.T
        distance = np.sqrt((residual**2).mean(axis=1))
        return np.column_stack([standard @ self.weights, distance])

    def kind(self, summaries: np.ndarray) -> str | None:
        """None for a dermoscopic view of a lesion."""
        over = self.scores(summaries).mean(axis=0) > self.limits
        return KINDS[over.argmax()] if over.any() else None

    def clinical_kind(self, summaries: np.ndarray) -> str | None:
        """None for a close-up of skin."""
        not_skin, close_up, _, distance = self.scores(summaries).mean(axis=0)
        if not_skin > self.limits[0] or distance > self.clinical_limits[1]:
            return "not_skin"
        return "dermoscopic" if close_up < self.clinical_limits[0] else None

    def embed(self, summary: np.ndarray) -> np.ndarray:
        vector = self.standardise(summary) @ self.embedding
        return (vector / (np.linalg.norm(vector) or 1)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Readout:
    labels: Linear
    # Its logits hold for classes that are equally likely.
    classes: Linear
    # With both photos, the shares of the dermoscopic and the clinical logits.
    pair_shares: np.ndarray
    gate: Gate
    # The float encoder's summary of the known photo, and the relative error that is allowed.
    known_answer: np.ndarray
    tolerance: np.ndarray

    def label_probabilities(self, outputs: Arrays, summary: np.ndarray) -> np.ndarray:
        return sigmoid(self.labels(outputs["labels"], summary))

    def class_probabilities(
        self, outputs: Arrays, summary: np.ndarray, case_mix: np.ndarray
    ) -> np.ndarray:
        logits = self.classes(outputs["classes"], summary)
        if "clinical_classes" in outputs:
            logits = self.pair_shares @ np.stack([logits, outputs["clinical_classes"]])
        return softmax(logits + np.log(case_mix))

    def save(self, path: Path) -> None:
        arrays: dict = {}
        for name, part in vars(self).items():
            nested = isinstance(part, Linear | Gate)
            arrays |= {f"{name}.{k}": v for k, v in vars(part).items()} if nested else {name: part}
        arrays = {name: np.asarray(values, np.float32) for name, values in arrays.items()}
        # These two are nine tenths of the file, and hold only directions.
        arrays |= {k: arrays[k].astype(np.float16) for k in ("gate.basis", "gate.embedding")}
        np.savez(path, **arrays)

    @staticmethod
    def load(path: Path) -> Readout:
        with np.load(path, allow_pickle=False) as arrays:

            def parts(name: str, kind: type) -> list[np.ndarray]:
                return [arrays[f"{name}.{part.name}"].astype(np.float32) for part in fields(kind)]

            return Readout(
                Linear(*parts("labels", Linear)),
                Linear(*parts("classes", Linear)),
                arrays["pair_shares"],
                Gate(*parts("gate", Gate)),
                arrays["known_answer"],
                arrays["tolerance"],
            )


def softmax(logits: np.ndarray) -> np.ndarray:
    powers = np.exp(np.asarray(logits, float) - logits.max(axis=-1, keepdims=True))
    return powers / powers.sum(axis=-1, keepdims=True)
