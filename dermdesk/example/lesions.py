"""The drawn example lesions. No picture here shows a person."""

import io
from collections.abc import Mapping
from dataclasses import dataclass, field

from PIL import ExifTags, Image

from dermdesk.example.drawing import Look, draw
from dermdesk.example.pathology import EXAMPLE_PATHOLOGY
from dermdesk.imaging.photo import SYNTHETIC_MARK


@dataclass(frozen=True)
class ExampleVisit:
    days_ago: int
    look: Look

    def files(self) -> tuple[bytes, bytes]:
        """The dermoscopic and the clinical picture, as JPEG files."""
        dermoscopic, clinical = draw(self.look)
        return _jpeg(dermoscopic), _jpeg(clinical)


@dataclass(frozen=True)
class ExampleLesion:
    key: str
    title: str
    # The diagnosis that the drawing imitates, or None for a lesion still under observation.
    diagnosis: str | None
    # Oldest first.
    visits: tuple[ExampleVisit, ...]
    # Made-up pathology and blood values, by registry field.
    pathology: Mapping[str, float | str] = field(default_factory=dict)


def _jpeg(image: Image.Image) -> bytes:
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = SYNTHETIC_MARK
    file = io.BytesIO()
    image.save(file, "JPEG", quality=92, exif=exif)
    return file.getvalue()


_OLIVE = (212, 172, 148)

EXAMPLE_LESIONS = (
    ExampleLesion(
        "melanoma",
        "Synthetic melanoma-like lesion",
        "mel",
        (ExampleVisit(21, Look(seed=11, radius=215, atypia=1)),),
        EXAMPLE_PATHOLOGY,
    ),
    ExampleLesion(
        "nevus", "Synthetic reticular nevus", "nv", (ExampleVisit(35, Look(seed=2, radius=175)),)
    ),
    ExampleLesion(
        "globular_nevus",
        "Synthetic globular nevus",
        "nv",
        (ExampleVisit(60, Look(seed=7, radius=150, globular=True, skin=(230, 194, 184))),),
    ),
    ExampleLesion(
        "growing",
        "Synthetic growing lesion",
        None,
        (
            ExampleVisit(190, Look(seed=5, radius=150, skin=_OLIVE)),
            ExampleVisit(0, Look(seed=5, radius=158, growth=0.42, skin=_OLIVE, turn=9)),
        ),
    ),
)
