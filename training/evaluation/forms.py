"""How far the form of a file moves the probabilities of the same picture."""

import io
from collections.abc import Callable
from typing import Any

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageDraw, ImageOps

from dermdesk.datasets.case import Case
from dermdesk.imaging.colour import DISPLAY_P3
from dermdesk.imaging.photo import decode_photo, read_photo
from dermdesk.imaging.preprocess import ANALYSIS_SIDE, frame
from dermdesk.inference.analyzer import Analyzer
from dermdesk.inference.assessment import assess
from training.calibration.observations import each
from training.evaluation.outcomes import Outcome
from training.sampling import evenly

_CASES, _SHORTEST_SIDE, _LIMIT = 90, 400, 0.05


def _saved(image: Image.Image, kind: str, **options: Any) -> bytes:
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def _heic(image: Image.Image) -> bytes:
    pillow_heif.from_pillow(image).save(file := io.BytesIO(), quality=90, chroma=444)
    return file.getvalue()


def _display_p3(image: Image.Image) -> bytes:
    profile = ImageCms.ImageCmsProfile(io.BytesIO(DISPLAY_P3))
    wide = ImageCms.profileToProfile(image, ImageCms.createProfile("sRGB"), profile)
    assert wide
    return _saved(wide, "JPEG", quality=95, icc_profile=DISPLAY_P3)


def _round_field(image: Image.Image) -> bytes:
    field = Image.new("L", image.size)
    ImageDraw.Draw(field).circle((image.width / 2, image.height / 2), 0.52 * max(image.size), 255)
    return _saved(Image.composite(image, Image.new("RGB", image.size), field), "BMP")


FORMS: dict[str, Callable[[Image.Image], bytes]] = {
    "JPEG at quality 95": lambda image: _saved(image, "JPEG", quality=95),
    "WebP at quality 95": lambda image: _saved(image, "WEBP", quality=95),
    "HEIC": _heic,
    "Display P3 JPEG": _display_p3,
    "A black frame, as JPEG": lambda image: _saved(ImageOps.expand(image, 37), "JPEG", quality=95),
    "A round field that blacks out the corners": _round_field,
    "Portrait": lambda image: _saved(image.transpose(Image.Transpose.ROTATE_90), "BMP"),
}


def form_moves(analyzer: Analyzer, cases: list[Case]) -> dict[str, dict[str, Any]]:
    def probabilities(case: Case, file: bytes) -> np.ndarray | None:
        prediction = analyzer.analyze(decode_photo(file, case.id, ANALYSIS_SIDE)).prediction
        values = Outcome(case, assess(prediction)).estimates() | (prediction.diagnoses or {})
        return None if prediction.unsuitable else np.array(list(values.values()), float)

    def one(case: Case) -> list[float]:
        image = read_photo(case.dermoscopic).image
        image = image.crop(frame(image).box)
        if (clean := probabilities(case, _saved(image, "BMP"))) is None:
            return [np.nan] * len(FORMS)
        others = (probabilities(case, form(image)) for form in FORMS.values())
        return [np.nan if own is None else np.nanmax(np.abs(own - clean)) for own in others]

    large = [c for c in cases if min(read_photo(c.dermoscopic, 1).full_size) >= _SHORTEST_SIDE]
    table = np.reshape(list(each(one, evenly(large, _CASES), "File forms")), (-1, len(FORMS)))
    return {
        name: {
            "cases": len(moves),
            "mean": round(float(moves.mean()), 4),
            "worst": round(float(moves.max()), 4),
            "over": int((moves > _LIMIT).sum()),
        }
        for name, column in zip(FORMS, table.T, strict=True)
        if len(moves := column[~np.isnan(column)])
    }
