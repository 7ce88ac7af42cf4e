import numpy as np
from PIL import Image, ImageDraw


def spot(random, melanoma, blue):
    """A synthetic lesion: dark for "melanoma", and with a blue patch for every criterion."""
    pixels = random.normal((220, 180, 160), 6, (160, 200, 3)).clip(0, 255).astype(np.uint8)
    image = Image.fromarray(pixels)
    pen, reach = ImageDraw.Draw(image), random.integers(40, 60)
    pen.circle((100, 80), reach, (50, 30, 25) if melanoma else (170, 120, 80))
    if blue:
        pen.circle((100, 80), 28, (60, 90, 220))
    return image
