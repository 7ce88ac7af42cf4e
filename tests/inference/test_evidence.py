"""Heat maps and the outline of a model that reads only an oval."""

import numpy as np
import pytest

from dermdesk.imaging.preprocess import Framing
from dermdesk.inference.evidence import heat_maps, partly_unread


def disc(rows, columns, centre=(0, 0), radius=0.97):
    y, x = (np.linspace(-1, 1, 2 * length + 1)[1::2] for length in (rows, columns))
    return np.hypot(y[:, None] - centre[0], x - centre[1]) <= radius


FIELD = disc(14, 20).astype(np.float32)


@pytest.mark.parametrize(
    ("centre", "radius", "expected"),
    [
        ((0, 0), 0.75, False),
        ((0, 0.4), 0.4, False),
        ((0.55, -0.55), 0.5, True),
        ((0, 0), 1.1, True),
    ],
)
def test_a_lesion_that_runs_into_a_corner_is_noticed(centre, radius, expected):
    mask = np.where(disc(56, 80, centre, radius), 5.0, -5.0)
    assert partly_unread({"field": FIELD, "mask": mask}) is expected
    assert not partly_unread({"mask": mask})


def test_no_heat_lies_where_the_model_did_not_look():
    evidence = np.where(FIELD, 0, 9).astype(np.float32)
    evidence[7, 10] = 3
    outputs = {"field": FIELD, "label_maps": evidence[None]}
    (heat,) = heat_maps(
        outputs, Framing((800, 600), (0, 0, 800, 600)), {"streaks": 0.9}, None
    ).values()
    assert heat[:12, :12].max() == 0
    assert heat[30:45, 40:60].max() > 0.8
