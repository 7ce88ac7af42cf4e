"""Forests and AdaBoost as plain loops over scikit-learn's trees.

On a small registry, scikit-learn's own ensembles spend most of their time cloning estimators and
checking the same input again for each tree. Regression trees on a 0/1 outcome split as Gini does,
and their leaves hold the share of cases.
"""

import math
from collections.abc import Iterator

import numpy as np
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor

from dermdesk.stats.logistic import sigmoid

DEPTH = 3
SMALLEST_LEAF = 5
ADABOOST_RATE = 0.5


def forest(
    x: np.ndarray, y: np.ndarray, trees: int, seed: int, extra: bool = False
) -> Iterator[DecisionTreeRegressor]:
    """Each tree in turn, as one object refitted. Extra trees cut at random and are not bagged."""
    x, state = x.astype(np.float32), np.random.RandomState(seed)
    tree = (ExtraTreeRegressor if extra else DecisionTreeRegressor)(
        max_depth=DEPTH, min_samples_leaf=SMALLEST_LEAF, max_features="sqrt", random_state=state
    )
    for _ in range(trees):
        rows = slice(None) if extra else state.randint(len(y), size=len(y))
        yield tree.fit(x[rows], y[rows], check_input=False)


def forest_probability(trees: Iterator[DecisionTreeRegressor], x: np.ndarray) -> np.ndarray:
    x = x.astype(np.float32)
    return np.mean([tree.tree_.predict(x).ravel() for tree in trees], axis=0)


def adaboost_probability(
    x: np.ndarray, y: np.ndarray, held_out: np.ndarray, trees: int, seed: int
) -> np.ndarray:
    """Discrete AdaBoost on stumps, with scikit-learn's mapping from votes to a probability."""
    both = np.vstack([x, held_out]).astype(np.float32)
    stump = DecisionTreeRegressor(max_depth=1, random_state=np.random.RandomState(seed))
    weights, votes, total = np.full(len(y), 1 / len(y)), np.zeros(len(held_out)), 0.0
    for _ in range(trees):
        stump.fit(both[: len(y)], y, weights, check_input=False)
        called = stump.tree_.predict(both).ravel() > 0.5
        wrong = called[: len(y)] != y
        if (error := weights[wrong].sum()) >= 0.5:
            break
        say = ADABOOST_RATE * math.log((1 - error) / error) if error else 1.0
        votes += say * np.where(called[len(y) :], 1, -1)
        total += say
        if not error:
            break
        weights *= np.exp(say * wrong)
        weights /= weights.sum()
    return sigmoid(2 * votes / (total or 1))
