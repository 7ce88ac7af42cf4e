"""The training loss. Any target may be missing, and then it costs nothing."""

import torch
from torch import Tensor
from torch.nn import functional

from training.photos import Batch

# The weights of the side tasks, against 1 for the class, each label and the checklist's diagnosis.
_CLINICAL, _TYPICAL, _TAUGHT, _EXTRAS, _MASK, _DRIFT = 0.5, 0.5, 0.5, 1 / 3, 0.5, 12.0


def _mean(losses: Tensor, known: Tensor) -> Tensor:
    """The mean over cases, so that a case weighs the same in any batch."""
    return (losses * known).sum() / len(losses)


def binary_focal(logits: Tensor, targets: Tensor, gamma: float, shares: Tensor | None) -> Tensor:
    """The whole focal loss of each case and label. `shares` are the labels' frequencies."""
    losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    if gamma:
        losses = losses * (logits.sigmoid() - targets).abs().clamp(min=1e-6) ** gamma
    if shares is not None:
        losses = losses * 2 * (targets * (1 - shares) + (1 - targets) * shares)
    return losses


def class_focal(logits: Tensor, classes: Tensor, gamma: float) -> Tensor:
    losses = functional.cross_entropy(logits, classes.clamp(min=0), reduction="none")
    return losses * (1 - torch.exp(-losses)).clamp(min=1e-6) ** gamma if gamma else losses


def _labels(logits: Tensor, targets: Tensor, gamma: float, shares: Tensor | None = None) -> Tensor:
    return _mean(binary_focal(logits, targets.nan_to_num(), gamma, shares), ~targets.isnan())


def total_loss(
    outputs: dict[str, Tensor], batch: Batch, gamma: float, label_shares: Tensor
) -> Tensor:
    """`batch` also holds each case's `log_prior`."""
    outputs = {key: value.float() for key, value in outputs.items()}
    parts = []
    classifiers = [key for key in ("classes", "probe_classes") if key in outputs]
    for prefix in ("", "clinical_"):
        for key in (prefix + key for key in classifiers if prefix + key in outputs):
            known = (batch["class"] >= 0) & (batch["has_clinical"] if prefix else True)
            losses = class_focal(outputs[key] + batch["log_prior"], batch["class"], gamma)
            parts.append((_CLINICAL if prefix else 1) * _mean(losses, known) / len(classifiers))
    if "labels" in outputs:
        parts.append(_labels(outputs["labels"], batch["labels"], gamma, label_shares))
        parts.append(_TYPICAL * _labels(outputs["typical"], batch["typical"], gamma))
        # The weighted loss above makes the logits those of labels that are as often there as not.
        taught = (batch["taught"] - label_shares.logit(1e-3)).sigmoid()
        parts.append(_TAUGHT * _labels(outputs["labels"], taught, 0))
    if "checklist" in outputs:
        labelled = ~batch["labels"].isnan().all(dim=1)
        counted = torch.stack([labelled, labelled & batch["melanocytic"]], dim=1)
        melanoma = batch["melanoma"][:, None].where(counted, torch.nan)
        parts.append(_labels(outputs["checklist"], melanoma, gamma) / counted.shape[1])
    if "extras" in outputs:
        parts.append(_EXTRAS * _labels(outputs["extras"], batch["extras"], 0))
    if "mask" in outputs:
        logits = outputs["mask"]
        truth = functional.interpolate(batch["mask"][:, None], logits.shape[1:], mode="area")[:, 0]
        parts.append(_MASK * _labels(logits, truth, 0) / logits[0].numel())
    if "drift" in outputs:
        parts.append(_DRIFT * outputs["drift"].sum() / len(batch["class"]))
    return torch.stack(parts).sum()
