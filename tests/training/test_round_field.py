"""An encoder with a round field reads the oval, and nothing else."""

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw

from dermdesk.imaging.preprocess import frame
from training.networks.pretrained import build_encoder
from training.recipe import read_recipe

SIZE = 280, 196


@pytest.fixture(scope="module")
def features(tiny):
    recipe = read_recipe("shipped", tiny("transformers", "size=[280,196]"))
    encoder = build_encoder(recipe, "pretrained").eval()

    @torch.no_grad()
    def of(image):
        found = encoder(torch.tensor(frame(image).apply(image, SIZE))[None])
        return torch.cat([part.flatten() for part in (*found.maps, found.summary)])

    return of


@pytest.mark.parametrize("seed", range(6))
def test_black_corners_change_nothing_and_the_middle_does(features, seed):
    random = np.random.default_rng(seed)
    width, height = int(random.integers(700, 900)), int(random.integers(500, 700))
    photo = Image.fromarray(random.integers(90, 250, (height, width, 3), np.uint8))
    field = Image.new("L", photo.size)
    ImageDraw.Draw(field).circle((width / 2, height / 2), width * random.uniform(0.51, 0.56), 255)
    rounded = Image.composite(photo, Image.new("RGB", photo.size), field)
    assert rounded.getpixel((0, 0)) == (0, 0, 0)
    assert torch.equal(features(rounded), features(photo))

    ImageDraw.Draw(rounded).circle((width / 2, height / 2), 9, "black")
    assert not torch.equal(features(rounded), features(photo))
