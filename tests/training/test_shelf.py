from multiprocessing.reduction import ForkingPickler

import numpy as np
import pytest

from training.shelf import Shelf


@pytest.mark.parametrize("seed", range(3))
def test_a_loader_process_gets_every_array_without_a_copy_of_it(seed):
    random = np.random.default_rng(seed)
    shapes = [(*random.integers(100, 300, 2), *[3] * (key % 2)) for key in range(6)]
    arrays = {key: random.integers(0, 256, shape, np.uint8) for key, shape in enumerate(shapes)}
    sent = ForkingPickler.dumps(Shelf(arrays))
    assert len(sent) < 5000
    received = ForkingPickler.loads(sent)
    assert received.get("missing") is None
    for key, pixels in arrays.items():
        np.testing.assert_array_equal(received.get(key), pixels)
