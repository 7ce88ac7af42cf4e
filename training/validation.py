"""A network's score on validation cases, for early stopping."""

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from dermdesk.datasets.case import Case
from dermdesk.stats.discrimination import roc_auc
from training.hardware import Hardware
from training.networks.network import Network, class_logits
from training.photos import Batch

_TARGETS = ("index", "class", "labels", "melanoma")


def predict(
    network: Network, dataset: Dataset[Batch], indices: list[int], hardware: Hardware
) -> dict[str, np.ndarray]:
    """The network's outputs and, as `true_...`, the targets, in the order of the cases."""
    share = [(index, None) for index in indices[hardware.rank :: hardware.processes]]
    rows = []
    network.eval()
    size = 128 if hardware.device.type == "cuda" else 8
    with torch.no_grad(), hardware.autocast():
        for batch in DataLoader(dataset, batch_size=size, sampler=share):
            outputs = network({key: value.to(hardware.device) for key, value in batch.items()})
            if (logits := class_logits(outputs)) is not None:
                outputs["classes"] = logits
            row = {f"true_{key}": batch[key].numpy() for key in _TARGETS}
            rows.append(
                row | {k: v.float().cpu().numpy() for k, v in outputs.items() if v.ndim < 3}
            )
    rows = [row for part in hardware.gather(rows) for row in part]
    joined = {key: np.concatenate([row[key] for row in rows]) for key in rows[0]}
    return {key: values[joined["true_index"].argsort()] for key, values in joined.items()}


def mean_aucs(results: dict[str, np.ndarray], cases: list[Case]) -> dict[str, float]:
    """Each set's mean AUC over its classes, and over its labels with the checklist's melanoma."""
    sources = np.array([cases[index].source for index in results["true_index"]])
    tasks = {}
    if (logits := results.get("classes")) is not None:
        true = results["true_class"][:, None]
        one_hot = np.where(true < 0, np.nan, true == np.arange(logits.shape[1]))
        tasks["classes"] = one_hot, torch.tensor(logits).log_softmax(1).numpy()
    if "labels" in results:
        truths, estimates = results["true_labels"], results["labels"]
        if "checklist" in results:
            melanoma = np.where(np.isnan(truths).all(1), np.nan, results["true_melanoma"])
            truths, estimates = (
                np.c_[truths, melanoma],
                np.c_[estimates, results["checklist"][:, 0]],
            )
        tasks["labels"] = truths, estimates
    scores = {}
    for source in np.unique(sources):
        for task, (truths, estimates) in tasks.items():
            areas = []
            for truth, estimate in zip(truths.T, estimates.T, strict=True):
                known = (sources == source) & ~np.isnan(truth)
                if len(set(truth[known] > 0.5)) == 2:
                    areas.append(roc_auc(truth[known] > 0.5, estimate[known]).value)
            if areas:
                scores[f"{source} {task}"] = float(np.mean(areas))
    return scores
