"""Read a photo as upright sRGB."""

from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageOps

from dermdesk.errors import InputError


@dataclass(frozen=True, eq=False)
class Photo:
    # Upright, 8-bit sRGB. It may be smaller than the file's picture: see `read_photo`.
    image: Image.Image
    name: str
    # The upright picture's width and height in the file.
    full_size: tuple[int, int]


def read_photo(path: Path, at_least: int | None = None) -> Photo:
    """Read a photo. With `at_least`, it may shrink until its short side is that many pixels."""
    try:
        with Image.open(path) as image:
            upright = ImageOps.exif_transpose(image).convert("RGB")
    except OSError as error:
        raise InputError(f"{path.name} could not be read as a photo: {error}") from error
    return Photo(upright, path.name, upright.size)
