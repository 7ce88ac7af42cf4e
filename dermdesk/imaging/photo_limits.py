"""How large a photo may be. Both limits are checked before any pixel is decoded."""

from PIL import Image

from dermdesk.errors import InputError

MAX_FILE_BYTES = 1_000_000_000
# The cameras sold as 100 megapixels have up to 108.
MAX_PIXELS = 120_000_000
MAX_SIDE = 65_535

# `check_pixels` takes the place of Pillow's own check, which warns from 89 megapixels.
Image.MAX_IMAGE_PIXELS = None


def check_file_size(size: int, name: str) -> None:
    if not size:
        raise InputError(f"{name} is empty.")
    if size > MAX_FILE_BYTES:
        raise InputError(
            f"{name} is {size / 1e6:,.0f} MB. The limit is {MAX_FILE_BYTES / 1e6:,.0f} MB."
        )


def check_pixels(size: tuple[int, int], name: str) -> None:
    width, height = size
    if width * height > MAX_PIXELS or max(size) > MAX_SIDE:
        raise InputError(
            f"{name} has {width:,} × {height:,} pixels. The limit is {MAX_PIXELS // 1_000_000} "
            f"megapixels, and {MAX_SIDE:,} pixels a side."
        )
