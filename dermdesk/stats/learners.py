"""The scikit-learn models of the comparison, with fixed settings, and processes to fit them in."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from dermdesk.stats.tree_ensembles import (
    SMALLEST_LEAF,
    adaboost_probability,
    forest,
    forest_probability,
)

ENSEMBLES = ("random_forest", "extra_trees", "gradient_boosting", "adaboost")
SINGLE_MODELS = ("elastic_net", "tree", "svm", "knn", "naive_bayes")


def predict_fold(
    names: Sequence[str], x: np.ndarray, y: np.ndarray, held_out: np.ndarray, trees: int, seed: int
) -> np.ndarray:
    """(models, held-out rows) probabilities."""
    if not np.ptp(x, axis=0).any():
        return np.full((len(names), len(held_out)), y.mean())
    shallow = {"max_depth": 2, "min_samples_leaf": SMALLEST_LEAF, "random_state": seed}
    models = {
        "elastic_net": LogisticRegression(
            l1_ratio=0.5, solver="saga", tol=1e-3, max_iter=5000, random_state=seed
        ),
        "gradient_boosting": GradientBoostingClassifier(
            n_estimators=trees, learning_rate=0.05, **shallow
        ),
        "tree": DecisionTreeClassifier(**shallow),
        "svm": CalibratedClassifierCV(SVC(), cv=3, ensemble=False),
        "knn": KNeighborsClassifier(7, algorithm="kd_tree"),
        "naive_bayes": GaussianNB(),
    }

    def predict(name: str) -> np.ndarray:
        if name in models:
            return models[name].fit(x, y).predict_proba(held_out)[:, 1]
        if name == "adaboost":
            return adaboost_probability(x, y, held_out, trees, seed)
        return forest_probability(forest(x, y, trees, seed, name == "extra_trees"), held_out)

    # On small data, checking the same arguments for every tree costs more than growing it.
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        return np.array([predict(name) for name in names])


@contextmanager
def fitting_pool(workers: int) -> Iterator[Executor]:
    """Processes, as growing small trees is Python's work. Data reaches them through pipes only."""
    pool: Executor = ThreadPoolExecutor(1)
    if workers > 1:
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threadpool_limits(1)
    # Ctrl+C is the parent's to answer, and a killed parent must not leave patients' data here.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
