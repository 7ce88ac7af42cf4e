"""Run the main job through an installed DermDesk: `python -m installer.smoke_test PROGRAM`.

PROGRAM is the `dermdesk` of a frozen app, or of an environment with the wheel in it.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from pillow_heif import register_heif_opener
from platformdirs import user_log_path
from pydicom import Dataset, uid

from dermdesk.example.lesions import EXAMPLE_LESIONS
from dermdesk.example.registry import synthetic_registry
from dermdesk.imaging.photo import read_photo
from dermdesk.registry.reading.clean import clean_csv
from dermdesk.tables.safe_csv import csv_file

# Between them, these load every compiled library that the command line uses.
COMMANDS = (
    "doctor",
    "analyze lesion.jpg --clinical close-up.jpg --json --pdf lesion.pdf"
    " --registry registry.csv --patient patient.csv",
    "batch forms --out forms.csv",
    "registry read registry.csv --out clean.csv",
    "registry study registry.csv --json --pdf study.pdf --xlsx study.xlsx",
    "workspace create clinic",
    "workspace import clinic photos.csv",
    "workspace verify clinic",
)
_WINDOW_SECONDS = 20


def write_examples(folder: Path) -> None:
    """Synthetic inputs for every command."""
    dermoscopic, clinical = EXAMPLE_LESIONS[0].visits[-1].files()
    row = {
        "dermoscopic": "lesion.jpg",
        "clinical": "close-up.jpg",
        "patient_id": "S-1",
        "patient_name": "Synthetic Example",
        "lesion": "Drawn lesion",
        "site": "trunk",
        "date": "2024-01-31",
    }
    files = {
        "lesion.jpg": dermoscopic,
        "close-up.jpg": clinical,
        "photos.csv": csv_file(row, [row.values()]),
        "registry.csv": clean_csv(synthetic_registry(60)),
        "patient.csv": clean_csv(synthetic_registry(1, seed=2)),
    }
    for name, data in files.items():
        (folder / name).write_bytes(data)


def write_forms(folder: Path, photo: Image.Image) -> None:
    register_heif_opener()
    folder.mkdir()
    for suffix in "png", "tiff", "webp", "heic":
        photo.save(folder / f"lesion.{suffix}")
    dicom = Dataset()
    dicom.SOPClassUID = uid.DermoscopicPhotographyImageStorage
    dicom.set_pixel_data(np.asarray(photo), "RGB", 8)
    dicom.compress(uid.RLELossless)
    dicom.save_as(folder / "lesion.dcm", enforce_file_format=True)


def smoke_test(program: str, folder: Path) -> None:
    write_examples(folder)
    write_forms(folder / "forms", read_photo(folder / "lesion.jpg").image)
    environment = os.environ | {"DERMDESK_PASSPHRASE": "a passphrase for the smoke test"}
    environment.pop("PYTHONPATH", None)
    printed = {}
    for command in COMMANDS:
        print(f"dermdesk {command}", flush=True)
        line = [program, *command.split()]
        printed[line[1]] = subprocess.check_output(line, cwd=folder, env=environment, text=True)
    print(printed["doctor"])

    with (folder / "forms.csv").open(encoding="utf-8-sig") as table:
        results = [json.loads(printed["analyze"]), *csv.DictReader(table)]
    if faults := [result["warnings"] for result in results if result["status"] != "ok"]:
        sys.exit(f"The drawn lesion got no score: {faults}")

    print("dermdesk --demo", flush=True)
    environment.setdefault("QT_QPA_PLATFORM", "offscreen")
    # The window outlives an error, such as a module left out of the build, and logs it.
    log = user_log_path("DermDesk", appauthor=False) / "errors.log"
    started = time.time()
    with subprocess.Popen([program, "--demo"], cwd=folder, env=environment) as window:
        try:
            sys.exit(f"The window closed by itself, with status {window.wait(_WINDOW_SECONDS)}.")
        except subprocess.TimeoutExpired:
            window.terminate()
    if log.exists() and log.stat().st_mtime >= started:
        sys.exit(f"The window met an error:\n{log.read_text(encoding='utf-8')[-2000:]}")
    print("The smoke test passed.")


def main() -> None:
    program = shutil.which(sys.argv[1]) if len(sys.argv) == 2 else None
    if not program:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        smoke_test(str(Path(program).absolute()), Path(folder))


if __name__ == "__main__":
    main()
