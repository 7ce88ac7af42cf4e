"""The workspace's commands, on photos that all differ."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PIL import ImageChops

from benchmarks.large_clinic import PASSPHRASE
from benchmarks.lesion_files import SIZES, write_pair
from benchmarks.timing import Case, command
from dermdesk.imaging.photo import read_photo
from dermdesk.tables.safe_csv import csv_file


def cases(folder: Path) -> Iterator[Case]:
    os.environ["DERMDESK_PASSPHRASE"] = PASSPHRASE
    image = read_photo(write_pair(folder, SIZES["768×512"])[0]).image
    for count in 100, 1000:
        (own := folder / str(count)).mkdir()
        for n in range(count):
            ImageChops.offset(image, n % 40, n // 40).save(own / f"{n}.jpg", quality=92)
        rows = [[f"{n}.jpg", f"P{n // 5}", "Synthetic"] for n in range(count)]
        (own / "list.csv").write_bytes(
            csv_file(["dermoscopic", "patient_id", "patient_name"], rows)
        )
        clinic, once = own / "clinic", partial(Case, size=f"{count:,} photos", repeats=1)
        command("workspace", "create", clinic)()
        for title, action, *rest in (
            ("`workspace import`", "import", own / "list.csv"),
            ("`workspace backup`, first", "backup", own / "backup"),
            ("`workspace backup`, again", "backup", own / "backup"),
            ("`workspace verify`", "verify"),
            ("`workspace export`", "export", own / "export"),
        ):
            yield once(title, run=command("workspace", action, clinic, *rest))
        shutil.rmtree(own)
