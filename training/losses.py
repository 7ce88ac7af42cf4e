"""The training loss. Any target may be missing, and then it costs nothing."""

import torch
from torch import Tensor
from torch.nn import functional

from training.networks.encoders import resized
from training.networks.network import CLASSIFIERS
from training.photos import Batch

# The weights of the side tasks, against 1 for the class, each label and the checklist's diagnosis.
_CLINICAL, _TYPICAL, _EXTRAS, _MASK, _DRIFT = 0.5, 0.5, 1 / 3, 0.5, 12.0
# The weights of a teacher's classes, labels and features, and what its logits are divided by.
_TAUGHT_CLASS, _TAUGHT_LABEL, _TAUGHT_FEATURES, _TEMPERATURE = 2.0, 0.7, 2.0, 2.0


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
    classifiers = [key for key in CLASSIFIERS if key in outputs]
    for prefix in ("", "clinical_"):
        for key in (prefix + key for key in classifiers if prefix + key in outputs):
            known = (batch["class"] >= 0) & (batch["has_clinical"] if prefix else True)
            losses = class_focal(outputs[key] + batch["log_prior"], batch["class"], gamma)
            parts.append((_CLINICAL if prefix else 1) * _mean(losses, known) / len(classifiers))
    if "labels" in outputs:
        parts.append(_labels(outputs["labels"], batch["labels"], gamma, label_shares))
        parts.append(_TYPICAL * _labels(outputs["typical"], batch["typical"], gamma))
    if "checklist" in outputs:
        labelled = ~batch["labels"].isnan().all(dim=1)
        counted = torch.stack([labelled, labelled & batch["melanocytic"]], dim=1)
        melanoma = batch["melanoma"][:, None].where(counted, torch.nan)
        parts.append(_labels(outputs["checklist"], melanoma, gamma) / counted.shape[1])
    if "extras" in outputs:
        parts.append(_EXTRAS * _labels(outputs["extras"], batch["extras"], 0))
    if "mask" in outputs:
        logits, masks = outputs["mask"], batch["mask"][:, None].float()
        truth = functional.interpolate(masks, logits.shape[1:], mode="area")[:, 0]
        parts.append(_MASK * _labels(logits, truth, 0) / logits[0].numel())
    if "drift" in outputs:
        parts.append(_DRIFT * outputs["drift"].sum() / len(batch["class"]))
    return torch.stack(parts).sum()


def taught_loss(outputs: dict[str, Tensor], taught: dict[str, Tensor], batch: Batch) -> Tensor:
    """How far a student's outputs are from a teacher's (Hinton et al. 2015)."""
    soft, wanted = (
        {key: values.float() / _TEMPERATURE for key, values in own.items() if values.ndim == 2}
        for own in (outputs, taught)
    )
    parts = [_TAUGHT_FEATURES * unexplained(outputs["features"], taught["features"])]
    for prefix, weight in (("", 1.0), ("clinical_", _CLINICAL)):
        keys = [prefix + key for key in CLASSIFIERS if prefix + key in soft]
        for key in keys:
            shares = wanted[f"{prefix}classes"].softmax(dim=1)
            gaps = functional.kl_div(soft[key].log_softmax(dim=1), shares, reduction="none").sum(1)
            gap = _mean(gaps, batch["has_clinical"]) if prefix else gaps.mean()
            parts.append(_TAUGHT_CLASS * _TEMPERATURE**2 * weight * gap / len(keys))
    if "labels" in soft:
        gap = _labels(soft["labels"], wanted["labels"].sigmoid(), 0)
        parts.append(_TAUGHT_LABEL * _TEMPERATURE**2 * gap)
    return torch.stack(parts).sum()


def unexplained(maps: Tensor, wanted: Tensor) -> Tensor:
    """The share of the variance of `wanted` that no linear function of `maps` gives."""
    x, y = (own.movedim(1, -1).flatten(0, 2).float() for own in (maps, resized(wanted, maps)))
    x, y = ((own - own.mean(dim=0)) / (own.var(dim=0) + 1e-4).sqrt() for own in (x, y))
    with torch.no_grad():
        ridge = 1e-2 * len(x) * torch.eye(x.shape[1], device=x.device)
        weights = torch.linalg.solve(x.T @ x + ridge, x.T @ y)
    return functional.mse_loss(x @ weights, y)
