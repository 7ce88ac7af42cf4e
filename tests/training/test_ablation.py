import csv
import shutil

from training.ablation import CHECKLIST, DUAL_TRACK, ablate
from training.recipe import read_recipe


def test_every_variant_of_both_papers_is_trained_and_scored(clinic, tiny, tmp_path):
    # Half of the patients have criteria, for the checklist network, and the rest only a diagnosis.
    shutil.copytree(clinic, data := tmp_path / "data")
    with (
        (clinic / "cases.csv").open() as source,
        (data / "cases.csv").open("w", newline="") as file,
    ):
        header, *rows = csv.reader(source)
        rows = [row[:4] + [max(row[4:]) if n % 4 < 2 else ""] * 7 for n, row in enumerate(rows)]
        csv.writer(file).writerows([header, *rows])
    recipe = read_recipe("ablation", tiny("transformers", "epochs=1", "epoch_samples=32"))
    tables = ablate(recipe, data, tmp_path / "out", seeds=1)
    assert [[row[0] for row in table.rows] for table in tables] == [
        list(CHECKLIST),
        list(DUAL_TRACK),
    ]
    assert len({row[1] for row in tables[0].rows}) > 3
    assert ablate(recipe, data, tmp_path / "out", seeds=1) == tables
