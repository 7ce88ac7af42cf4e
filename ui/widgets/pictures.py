"""Pillow's pictures as Qt's."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QImage

if TYPE_CHECKING:
    from PIL import Image


def to_qimage(image: Image.Image) -> QImage:
    """Safe off the window's thread, where a large picture should be converted."""
    if image.mode == "RGBA":
        source, fast = QImage.Format.Format_RGBA8888, QImage.Format.Format_ARGB32_Premultiplied
    else:
        image = image if image.mode == "RGB" else image.convert("RGB")
        source, fast = QImage.Format.Format_RGB888, QImage.Format.Format_RGB32
    pixels = image.tobytes()
    borrowed = QImage(pixels, image.width, image.height, len(pixels) // image.height, source)
    return borrowed.convertToFormat(fast)
