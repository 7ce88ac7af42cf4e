import csv
import json
import shutil

import pytest

from dermdesk.cli import batch
from dermdesk.progress import Progress

pytestmark = pytest.mark.usefixtures("examples", "loaded_once")


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def flatten(value, prefix=""):
    if not isinstance(value, dict):
        return {prefix[1:]: value}
    return {k: v for key in value for k, v in flatten(value[key], f"{prefix}.{key}").items()}


def test_a_row_is_the_lesions_json_after_its_input_columns(dermdesk, examples):
    assert dermdesk("batch photos.csv --out results.csv")[:2] == (0, "")
    (given,), (row,) = read(examples / "photos.csv"), read(examples / "results.csv")
    alone = flatten(json.loads(dermdesk("analyze lesion.jpg --clinical close-up.jpg --json")[1]))
    assert list(row) == [*given, *alone]
    assert row.items() >= given.items()
    for key, value in alone.items():
        if isinstance(value, bool | int | float):
            assert json.loads(row[key]) == value


def test_a_bad_file_costs_only_its_own_row(dermdesk, examples):
    (examples / "cut.jpg").write_bytes((examples / "lesion.jpg").read_bytes()[:3000])
    (examples / "lists").mkdir()
    (examples / "lists" / "list.csv").write_text(
        "Dermoscopic;Clinical;status\n../cut.jpg;;=1+1\n..\\lesion.jpg;;Ștefan\n"
        ";;007\n../lesion.jpg;absent.jpg;\n../lesion.jpg;;\n",
        encoding="utf-8",
    )
    status, _, err = dermdesk("batch lists/list.csv --out results.csv")
    rows = read(examples / "results.csv")
    assert (status, "3 unreadable" in err) == (0, True)
    assert [row["status"] == "ok" for row in rows] == [False, True, False, False, True]
    assert [row["input.status"] for row in rows] == ["'=1+1", "Ștefan", "007", "", ""]
    assert "cut off" in rows[0]["warnings"]
    assert rows[0]["suspicious"] == rows[0]["diagnoses.mel"] == ""


def test_an_interrupted_run_keeps_the_rows_it_finished(dermdesk, examples, monkeypatch):
    (examples / "folder").mkdir()
    for name in "10.jpg", "2.JPG", "1.jpg", "._1.jpg", "notes.txt":
        shutil.copy(examples / "lesion.jpg", examples / "folder" / name)
    on_disk = []

    def press_control_c(fraction, message):
        on_disk[:] = read(examples / "results.csv")
        if len(on_disk) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(batch, "console_progress", lambda: Progress(press_control_c))
    status, _, err = dermdesk("batch folder --out results.csv")
    assert (status, "2 of 3 rows" in err) == (130, True)
    assert [row["dermoscopic"] for row in on_disk] == ["1.jpg", "2.JPG"]
    assert read(examples / "results.csv") == on_disk
