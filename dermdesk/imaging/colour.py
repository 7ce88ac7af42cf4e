"""Any depth, transparency and colour space, as 8-bit sRGB."""

import io
import struct
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms


def _rgb_profile(*primaries: tuple[float, ...], gamma: float | None = None) -> bytes:
    """LittleCMS's sRGB profile with other primaries (XYZ under D50) and, perhaps, curve."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())

    def put(tag: bytes, skip: int, values: tuple[float, ...]) -> None:
        (start,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        fixed_point = (round(value * 65536) for value in values)
        struct.pack_into(f">{len(values)}i", profile, start + skip, *fixed_point)

    for band, primary in zip((b"r", b"g", b"b"), primaries, strict=True):
        put(band + b"XYZ", 8, primary)
        if gamma:
            put(band + b"TRC", 12, (gamma, 1, 0, 0, 0))
    return bytes(profile)


DISPLAY_P3 = _rgb_profile(
    (0.51512, 0.24120, -0.00105), (0.29198, 0.69225, 0.04189), (0.15710, 0.06657, 0.78407)
)
BT_2020 = _rgb_profile(
    (0.67348, 0.27904, -0.00193), (0.16567, 0.67534, 0.02998), (0.12505, 0.04561, 0.79684)
)
ADOBE_RGB = _rgb_profile(
    (0.60974, 0.31111, 0.01947),
    (0.20528, 0.62567, 0.06087),
    (0.14919, 0.06322, 0.74457),
    gamma=563 / 256,
)


@lru_cache(maxsize=8)
def gamma_profile(gamma: float) -> bytes:
    """sRGB's primaries under a plain power curve."""
    primaries = (0.43607, 0.22249, 0.01392), (0.38515, 0.71687, 0.09708), (0.14307, 0.06061, 0.7141)
    return _rgb_profile(*primaries, gamma=gamma)


def to_eight_bits(image: Image.Image) -> Image.Image:
    """An opaque RGB, CMYK, Lab or grey image."""
    if image.mode.startswith(("I", "F")):
        # `convert` would clip these to white.
        levels = np.nan_to_num(np.asarray(image, np.float32), copy=False).clip(0)
        return Image.fromarray((levels * (255 / (levels.max() or 1))).astype(np.uint8))
    if image.has_transparency_data:
        # What cannot be seen lies outside the field of view, which a dermoscope shows black.
        # All else keeps its own colour: blending would darken the skin.
        layer = image.convert("RGBA")
        visible = layer.getchannel("A").point([0] + [255] * 255)
        opaque = Image.new("RGB", image.size)
        # Some programs leave a channel of zeros where they mean no transparency.
        opaque.paste(layer, mask=visible if visible.getbbox() else None)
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
            io.BytesIO(profile),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            # The cache of one pixel is not safe to share between threads.
            flags=ImageCms.Flags.BLACKPOINTCOMPENSATION | ImageCms.Flags.NOCACHE,
        )
    except ImageCms.PyCMSError, OSError:
        return None
    if mode == "RGB":
        colours = np.indices((6, 6, 6), np.uint8).reshape(3, 1, -1).T * np.uint8(51)
        moved = np.asarray(transform.apply(Image.fromarray(colours)), int) - colours
        if np.abs(moved).max() <= 1:
            return None
    return transform
