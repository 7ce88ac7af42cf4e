"""Any depth, transparency and colour space, as 8-bit sRGB."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms


def to_eight_bits(image: Image.Image) -> Image.Image:
    """An opaque RGB, CMYK, Lab or grey image."""
    if image.mode.startswith(("I", "F")):
        # `convert` would clip these to white.
        levels = np.nan_to_num(np.asarray(image, np.float32), copy=False).clip(0)
        return Image.fromarray((levels * (255 / (levels.max() or 1))).astype(np.uint8))
    if image.has_transparency_data:
        # What is transparent lies outside the field of view, which a dermoscope shows black.
        layer = image.convert("RGBA")
        opaque = Image.new("RGB", image.size)
        opaque.paste(layer, mask=layer)
        return opaque
    return image if image.mode in ("RGB", "CMYK", "LAB", "L") else image.convert("RGB")


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile and (transform := _transform(bytes(profile), image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is sRGB already, or a broken one, which viewers ignore too."""
    try:
        transform = ImageCms.buildTransform(
            io.BytesIO(profile),  # type: ignore[arg-type]
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            # The cache of one pixel is not safe to share between threads.
            flags=ImageCms.Flags.BLACKPOINTCOMPENSATION | ImageCms.Flags.NOCACHE,
        )
    except (ImageCms.PyCMSError, OSError):
        return None
    if mode == "RGB":
        colours = np.indices((6, 6, 6), np.uint8).reshape(3, 1, -1).T * np.uint8(51)
        moved = np.asarray(transform.apply(Image.fromarray(colours)), int) - colours
        if np.abs(moved).max() <= 1:
            return None
    return transform
