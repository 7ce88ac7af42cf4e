"""A classification tree with one split."""

import numpy as np


def best_split(score: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """The cut with the least Gini impurity, midway between two scores, for each batch row."""
    order = np.argsort(score)
    scores = np.take_along_axis(score, order, -1)
    cases = np.take_along_axis(np.broadcast_to(outcome, score.shape), order, -1).cumsum(-1)
    below, under = np.arange(1, score.shape[-1]), cases[..., :-1]
    purity = under**2 / below + (cases[..., -1:] - under) ** 2 / below[::-1]
    last = np.where(np.diff(scores) > 0, purity, -1).argmax(-1, keepdims=True)
    return np.take_along_axis(scores, np.concatenate([last, last + 1], -1), -1).mean(-1)
