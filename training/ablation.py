"""Both papers' ablations, with the heads trained on a frozen encoder's cached features."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.datasets.case import Case
from dermdesk.inference.results import ResultTable
from dermdesk.outputs import write_output
from dermdesk.stats.discrimination import roc_auc
from dermdesk.stats.threshold import threshold_metrics
from training.design import Design, untrained_network
from training.feature_cache import CachedCases, CachedEncoder, cached_features
from training.fit import Trainer
from training.hardware import Hardware, claim_hardware
from training.recipe import Recipe
from training.sampling import recipe_cases, subset
from training.validation import predict

_PLAIN = {"attention_blocks": 0, "graph_order": 0, "weighted_diagnosis": False}
_CLINICAL_ALONE = "Clinical photo alone"
CHECKLIST: dict[str, dict[str, Any]] = {
    _CLINICAL_ALONE: _PLAIN | {"clinical": "none"},
    "Dermoscopic photo alone": _PLAIN | {"clinical": "none"},
    "Both photos + dual attention": {"graph_order": 0, "weighted_diagnosis": False},
    "+ attention + graph": {"weighted_diagnosis": False},
    "+ attention + weighted diagnosis": {"graph_order": 0},
    "All blocks (k = 3, BERT)": {},
    "All blocks, dermoscopic photo alone": {"clinical": "none"},
    **{f"All blocks, k = {order}": {"graph_order": order} for order in (1, 2, 4)},
    "All blocks, one-hot labels": {"label_embedding": "one-hot"},
}
DUAL_TRACK: dict[str, dict[str, Any]] = {
    "Encoder alone": {"tracks": ["encoder"]},
    "+ coordinate attention": {"tracks": ["encoder", "attention"]},
    "Pyramid and context alone": {"tracks": ["pyramid", "context"]},
    "Both tracks": {},
}
# The most training and validation cases of a set, to keep the cache small.
_MOST = 600


def ablate(recipe: Recipe, data: Path, out: Path, seeds: int) -> list[ResultTable]:
    """Scores on validation cases. Finished variants are kept in `out`, so a rerun resumes."""
    every = recipe_cases(recipe, data)
    cases = subset(every, "train", _MOST) + subset(every, "validation", _MOST)
    labelled = [case for case in cases if CRITERION_KEYS[0] in case.labels]
    others = [replace(c, clinical=None) for c in cases if CRITERION_KEYS[0] not in c.labels]
    studies: dict[str, tuple[list[Case], dict[str, Any], dict[str, Any], list[str]]] = {
        "The checklist network": (
            labelled, CHECKLIST, {"heads": ["checklist"]}, ["Mean AUC", "Melanoma AUC"],
        ),
        "The dual-track network": (
            others,
            DUAL_TRACK,
            {"heads": ["dual-track"], "clinical": "none", "classes": "malignant", "balance": 1.0},
            ["Malignant AUC", "Balanced accuracy"],
        ),
    }  # fmt: skip
    tables = []
    with claim_hardware() as hardware:
        for title, (own, variants, settings, columns) in studies.items():
            if own:
                scores = _study(replace(recipe, **settings), own, variants, seeds, out, hardware)
                rows = [
                    [name, *map(_mean_and_spread, np.transpose(runs))]
                    for name, runs in scores.items()
                ]
                method = f"Mean ± standard deviation over {seeds} seeds, on validation cases."
                tables.append(ResultTable(title, method, ["Variant", *columns], rows))
    return tables


def _study(
    recipe: Recipe,
    cases: list[Case],
    variants: dict[str, dict[str, Any]],
    seeds: int,
    out: Path,
    hardware: Hardware,
) -> dict[str, list[list[float]]]:
    whole = Design.plan(recipe, cases)
    network = untrained_network(whole)
    photos = [path for case in cases for path in (case.dermoscopic, case.clinical) if path]
    features = cached_features(network.encoder, recipe, photos, out, hardware)
    vectors = {recipe.label_embedding: network.state_dict().get("heads.checklist.vectors")}
    record = out / f"{recipe.heads[0]}.json"
    done = json.loads(record.read_text()) if record.exists() else {}
    scores: dict[str, list[list[float]]] = {name: [] for name in variants}
    for name, seed in tqdm(
        [(name, seed) for seed in range(seeds) for name in variants], unit="run"
    ):
        variant = replace(recipe, seed=seed, **variants[name])
        if (key := f"{name}: {variant}") not in done:
            own = cases
            if name == _CLINICAL_ALONE:
                own = [replace(case, dermoscopic=case.clinical) for case in cases if case.clinical]
            design = replace(whole, recipe=variant)
            nodes = vectors.get(variant.label_embedding)
            heads = design.network(
                CachedEncoder(features), design.vectors("pretrained") if nodes is None else nodes
            )
            dataset = CachedCases(own, variant, design.space, photos)
            trainer = Trainer(variant, design.space, own, dataset, heads, hardware)
            done[key] = _scores(predict(trainer.fit(None), dataset, trainer.validation, hardware))
            write_output(record, json.dumps(done, indent=1).encode())
        scores[name].append(done[key])
    return scores


def _scores(results: dict[str, np.ndarray]) -> list[float]:
    if "labels" in results:
        melanoma = roc_auc(results["true_melanoma"] > 0.5, results["checklist"][:, 0]).value
        pairs = zip(results["true_labels"].T, results["labels"].T, strict=True)
        criteria = [roc_auc(truth > 0.5, logits).value for truth, logits in pairs]
        return [float(np.mean([melanoma, *criteria])), melanoma]
    truth, margin = results["true_class"] == 1, results["classes"] @ [-1, 1]
    return [roc_auc(truth, margin).value, threshold_metrics(truth, margin > 0).balanced_accuracy]


def _mean_and_spread(values: np.ndarray) -> str:
    return f"{100 * values.mean():.1f} ± {100 * values.std(ddof=min(1, len(values) - 1)):.1f}"
