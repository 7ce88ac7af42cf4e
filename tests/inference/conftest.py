from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from dermdesk.example.lesions import EXAMPLE_LESIONS
from dermdesk.imaging.photo import decode_photo
from dermdesk.inference.analyzer import Analyzer


@pytest.fixture(scope="session", params=[True, False], ids=["int8", "float"])
def analyzer(request):
    """The shipped model. Both of its graphs pass the same tests."""
    return Analyzer(quantised=request.param)


@pytest.fixture(scope="session")
def pair():
    files = EXAMPLE_LESIONS[0].visits[0].files()
    return [decode_photo(data, "drawn.jpg") for data in files]


@pytest.fixture(scope="session")
def changed(pair):
    """The drawn dermoscopic photo, with other pixels."""

    def photo(pixels):
        image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(np.uint8(pixels))
        return replace(pair[0], image=image, full_size=image.size)

    return photo
