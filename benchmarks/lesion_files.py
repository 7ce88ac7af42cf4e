"""Photos in, and a table or a report out: reading, the commands and the lesion report."""

import io
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from reportlab.platypus import Image as PdfImage
from reportlab.platypus import Paragraph, SimpleDocTemplate

from benchmarks.timing import Case, command
from dermdesk.example.lesions import EXAMPLE_LESIONS
from dermdesk.imaging.photo import read_photo
from dermdesk.imaging.preprocess import ANALYSIS_SIDE
from dermdesk.inference.analyzer import Analyzer
from dermdesk.inference.assessment import assess
from dermdesk.inference.prediction import Analysis
from dermdesk.reports import case
from dermdesk.tables.safe_csv import csv_file

SIZES = {"768×512": (768, 512), "12 MP": (4000, 3000), "100 MP": (11648, 8736)}


def write_pair(folder: Path, size: tuple[int, int]) -> list[Path]:
    """The drawn melanoma, with the grain that makes a camera's JPEG slow to decode."""
    paths = [folder / f"{kind}-{size[0]}.jpg" for kind in ("dermoscopic", "clinical")]
    for path, data in zip(paths, EXAMPLE_LESIONS[0].visits[-1].files(), strict=True):
        pixels = np.asarray(Image.open(io.BytesIO(data)).resize(size)).clip(0, 245)
        grain = np.random.default_rng(0).integers(0, 10, (*pixels.shape[:2], 1), np.uint8)
        Image.fromarray(pixels + grain).save(path, quality=92)
    return paths


def read_pair(paths: list[Path]) -> list:
    return [read_photo(path, ANALYSIS_SIDE) for path in paths]


def read_pair_plainly(paths: list[Path]) -> None:
    for path in paths:
        with Image.open(path) as image:
            ImageOps.cover(ImageOps.exif_transpose(image), (ANALYSIS_SIDE, ANALYSIS_SIDE))


def report(paths: list[Path], analysis: Analysis) -> None:
    case.case_report(case.Case(assess(analysis.prediction), *read_pair(paths), analysis.evidence))


def report_plainly(paths: list[Path], analysis: Analysis) -> None:
    """The photos and heat maps at print size, so that this PDF also stays under 2 MB."""

    def picture(image: Image.Image, width: int) -> PdfImage:
        image.save(file := io.BytesIO(), "JPEG")
        return PdfImage(file, width, width * image.height / image.width)

    assert analysis.evidence
    photos = [ImageOps.contain(ImageOps.exif_transpose(Image.open(p)), (800, 800)) for p in paths]
    story = [picture(photo, 240) for photo in photos]
    small = photos[0].reduce(2)
    for heat in analysis.evidence.heat_maps.values():
        levels = Image.fromarray(heat * 255).convert("L").resize(small.size)
        story.append(
            picture(Image.blend(small, ImageOps.colorize(levels, "blue", "red"), 0.4), 120)
        )
    story += [Paragraph(f"{k}: {v}") for k, v in assess(analysis.prediction).to_json().items()]
    SimpleDocTemplate(io.BytesIO()).build(story)


def cases(folder: Path) -> Iterator[Case]:
    yield Case("`--help`", "cold start", command("--help"), target=0.3)
    yield Case("`doctor`", "cold start", command("doctor"))
    pairs = {name: write_pair(folder, size) for name, size in SIZES.items()}
    analyzer = Analyzer()
    for name in "12 MP", "100 MP":
        paths, usual, size = pairs[name], name == "12 MP", f"two JPEGs of {name}"
        plainly = partial(read_pair_plainly, paths)
        yield Case("Read photos", size, partial(read_pair, paths), plainly, "Pillow, in full")
        analyze = command("analyze", paths[0], "--clinical", paths[1], "--json")
        yield Case("`analyze`, cold start", size, analyze, target=2 if usual else None)

        analysis = analyzer.analyze(*read_pair(paths))
        yield Case(
            "Files to lesion report, with heat maps",
            size,
            partial(report, paths, analysis),
            partial(report_plainly, paths, analysis),
            "Pillow and reportlab",
            target=1 if usual else None,
        )

    names = [path.name for path in pairs["768×512"]]
    for count in 20, 200:
        table = folder / "list.csv"
        table.write_bytes(csv_file(["dermoscopic", "clinical"], [names] * count))
        yield Case(
            "`batch`, cold start",
            f"{count} pairs of 768×512",
            command("batch", table, "--out", folder / "results.csv"),
            command("analyze", folder / names[0], "--clinical", folder / names[1], "--json"),
            "`analyze` for each pair",
            baseline_scale=count,
            target=count / 4,
            repeats=1,
        )
