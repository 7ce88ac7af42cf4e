"""Text files, bad files, and `registry read`."""

import csv
import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dermdesk.cli.app import main
from dermdesk.errors import InputError
from dermdesk.example.registry import synthetic_registry
from dermdesk.registry.fields import CORE_FIELDS
from dermdesk.registry.reading.clean import clean_csv
from dermdesk.registry.reading.column_map import read_map
from dermdesk.registry.reading.reader import read_registry
from dermdesk.registry.registry import Registry, patient_frame
from dermdesk.tables.sheets import read_sheets
from dermdesk.tables.table import read_table
from tests.reading.sheets import GRID, WANTED, imported

SAMPLES = Path(__file__).parent / "samples"


def write_text(path, grid, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(grid)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_text_files(tmp_path, encoding, delimiter, ending):
    path = write_text(
        tmp_path / "r.csv", GRID, encoding, delimiter=delimiter, lineterminator=ending
    )
    assert read_sheets(path)[0].rows == GRID
    assert read_registry(path).frame.equals(WANTED)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Cod;Vârstă;Ulceraţie;Breslow\nŞ1;61;prezentă;1,2\nŢ2;48;absentă;2\n"),
        ("cp1252", "Código;Idade;Ulceração;Breslow\nJoão1;61;sim;1,2\nInês2;48;não;2\n"),
        ("cp1252", "Codice;Età;Ulcerazione;Breslow\nNiccolò1;61;sì;1,2\nGesù2;48;no;2\n"),
        ("cp1252", "Nr;Alter;Ulzeration;Tumordicke;Mitosen/mm²\n1;61;ja;1,2;1\n2;48;nein;2;3\n"),
        ("cp1252", "Nº paciente;Edad (años);Ulceración;Breslow\n1;61;sí;1,2\n2;48;no;2\n"),
    ],
)
def test_windows_code_pages(tmp_path, encoding, text):
    (path := tmp_path / "r.csv").write_bytes(text.encode(encoding))
    frame = read_registry(path).frame
    assert frame[["age", "ulceration", "breslow_mm"]].to_numpy().tolist() == [
        [61, 1, 1.2],
        [48, 0, 2],
    ]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize(
    "grid",
    [
        [["Subtype", "Épaisseur, µm", "Comorbidity"], ["SSM", "1373", "não"]],
        [["Patient ID", "Stage", "Vârsta"], ["P1", "IIB", "55"]],
        [["Patient ID", "Node positive"], ["T1", "não"], ["T2", "não"]],
        [["Patient ID", "Alter (days)"], ["P1", "19\xa0349"]],
    ],
)
def test_a_file_with_hardly_any_accents_keeps_them(tmp_path, grid, encoding):
    path = write_text(tmp_path / "r.csv", grid, encoding, delimiter=";")
    assert read_sheets(path)[0].rows == grid


@pytest.mark.parametrize(
    ("encoding", "names"),
    [("cp1251", ["Иванова Анна", "Сергей Попов"]), ("cp1253", ["Νικολάου Ελένη", "Κώστας Βλάχος"])],
)
def test_names_in_other_alphabets_keep_their_letters(tmp_path, encoding, names):
    grid = [["Name", "Breslow"], *([name, "1,2"] for name in names)]
    path = write_text(tmp_path / "r.csv", grid, encoding, delimiter=";")
    assert read_sheets(path)[0].rows == grid


def test_a_single_column_with_decimal_commas(tmp_path):
    (path := tmp_path / "r.csv").write_text("Breslow\n1,2\n3,4\n")
    assert read_registry(path).frame["breslow_mm"].tolist() == [1.2, 3.4]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n ,,\r\n", "is empty"),
        (b"id,Breslow\n", "no patients"),
        (b"fruit,price\napple,3\n", "no usable column"),
        (b"id,age,name\n1,50,Ana\n", "no usable column"),
        (b"id,Breslow\n1,thin\n", "B2"),
        (b"id,CRP\n1,5\n", "--map"),
        (b"id,Breslow,Clark\n1,2,IV\n2,1", "cut off"),
        (b'id,Breslow\n1,"2\n2,1\n', "Row 2"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a spreadsheet"),
        (b"<html><table></table></html>", "not a spreadsheet"),
        (None, "could not be opened"),
    ],
)
def test_bad_input_gets_one_message(tmp_path, capsys, content, message):
    path, out = tmp_path / "r.csv", tmp_path / "clean.csv"
    if content is not None:
        path.write_bytes(content)
    assert main(["registry", "read", str(path), "--out", str(out)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not out.exists()


def test_a_list_of_photos(tmp_path):
    grid = [["Photos"], [" Dermoscopic ", "Note", "Note"], ["a, b.jpg", "'=1", "x"], [], ["c.jpg"]]
    table = read_table(write_text(tmp_path / "l.csv", grid, delimiter=";"), ["dermoscopic"])
    assert table.columns == ["dermoscopic", "Note", "Note (column C)"]
    assert {n: list(row.values()) for n, row in table.rows.items()} == {
        3: ["a, b.jpg", "=1", "x"],
        5: ["c.jpg", "", ""],
    }
    with pytest.raises(InputError, match="clinical"):
        read_table(tmp_path / "l.csv", ["clinical"])


def test_tcga_as_published(reference_data, tmp_path, capsys):
    source, out = reference_data / "registries" / "tcga_skcm.txt", tmp_path / "clean.csv"
    assert main(["registry", "read", str(source), "--out", str(out)]) == 0
    said = capsys.readouterr()
    assert said.out.startswith("471 patients")
    assert "9 with N2c" in said.err
    assert out.read_text().startswith(",".join(field.key for field in CORE_FIELDS))
    frame = read_registry(out).frame
    assert frame.equals(read_registry(source).frame)
    assert frame[["breslow_mm", "mitoses_per_mm2", "clark_level"]].count().tolist() == [
        360,
        173,
        322,
    ]
    assert frame["breslow_mm"].median() == 3
    assert frame["ulceration"].value_counts().to_dict() == {1: 168, 0: 146}
    assert frame["node_positive"].value_counts().to_dict() == {1: 170, 0: 235}
    assert not frame[["lvi", "vgp", "ldh_u_l", "satellitosis"]].count().any()


def test_odense_and_a_map_for_its_sex_column(reference_data, tmp_path, capsys):
    source, saved = reference_data / "registries" / "odense.csv", tmp_path / "map.json"
    command = ["registry", "read", str(source), "--out", str(tmp_path / "clean.csv")]
    assert main([*command, "--save-map", str(saved)]) == 0
    assert "--map" in capsys.readouterr().err
    frame = read_registry(source, read_map(saved)).frame
    assert (len(frame), frame["breslow_mm"].median(), frame["ulceration"].sum()) == (205, 1.94, 90)
    assert not frame[["sex", "node_positive"]].count().any()
    content = json.loads(saved.read_text())
    content["columns"]["sex"]["values"] = {"0": "female", "1": "male"}
    saved.write_text(json.dumps(content))
    assert main([*command, "--map", str(saved)]) == 0
    assert "Female: 126, Male: 79" in capsys.readouterr().out


def test_the_synthetic_registry_reads_back_whole_and_marked(tmp_path):
    (path := tmp_path / "clean.csv").write_bytes(clean_csv(example := synthetic_registry()))
    back = read_registry(path)
    assert back.synthetic
    assert back.frame.equals(example.frame)


def test_one_real_patient_makes_a_table_of_patients_real():
    result = imported(["id|breslow_mm|synthetic", "a|1|1", "b|2|"])
    assert result.registry.synthetic
    assert not result.as_patients().synthetic


IDS = st.text(st.sampled_from("aZ09=+-@'\",;<&é中 #"), min_size=1, max_size=8).map(
    lambda text: f"{text.strip()}x1"
)


@settings(max_examples=30)
@given(st.dictionaries(IDS, st.integers(1, 3000), min_size=1, max_size=6))
def test_a_clean_table_reads_back_the_same(tmp_path_factory, patients):
    thickness = [hundredths / 100 for hundredths in patients.values()]
    frame = patient_frame({"id": list(patients), "breslow_mm": thickness, "il6_pg_ml": thickness})
    path = tmp_path_factory.mktemp("clean") / "clean.csv"
    path.write_bytes(clean_csv(Registry(frame, "r")))
    assert read_registry(path).frame.equals(frame)


BOUNDED = st.builds(
    "{}{}".format, st.sampled_from(["", "<", "≤", ">", "≥"]), st.sampled_from(["0.1", "1", "4.25"])
)


@settings(max_examples=30)
@given(st.lists(st.tuples(BOUNDED, BOUNDED, BOUNDED), min_size=1, max_size=5))
def test_a_clean_table_keeps_the_reporting_limits(tmp_path_factory, rows):
    registry = imported(["Breslow (cm)|Mitoses|CRP (mg/L)", *rows]).registry
    path = tmp_path_factory.mktemp("clean") / "clean.csv"
    path.write_bytes(clean_csv(registry))
    back = read_registry(path)
    assert back.frame.equals(registry.frame)
    assert set(back.limits.itertuples(False)) == set(registry.limits.itertuples(False))
    assert not any("Not recognised" in note for note in back.notes)


def test_a_value_corrected_in_a_clean_table_outranks_its_limit():
    result = imported(["id|breslow_mm|breslow_mm_limit", "a|4.1|>4", "b|6.2|>4", "c||>4"])
    assert result.registry.frame["breslow_mm"].fillna(0).tolist() == [4.1, 6.2, 0]
    assert result.registry.limits["row"].tolist() == [0]


def test_what_the_first_release_saved_still_opens():
    column_map = read_map(SAMPLES / "map-1.json")
    result = imported(["id|CRP|Sex|Age", "a|12|0|50"], column_map)
    assert result.registry.values_of("a") == {"id": "a", "sex": "female", "crp_mg_dl": 1.2}
    stored = Registry.from_bytes((SAMPLES / "registry-1.json").read_bytes())
    assert stored.values_of("SYN-1") == {"id": "SYN-1", "breslow_mm": 1.5, "crp_mg_dl": 0.25}
    assert (stored.synthetic, stored.limits["limit"].tolist()) == (True, [0.5])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": 2, "columns": {}}', "newer DermDesk"),
        ("[1]", "not a column map"),
        ("{", "not a column map"),
        ('{"columns": {"A": "thickness"}}', "unknown field"),
        ('{"columns": {"A": {"field": "crp_mg_dl", "unit": "mm"}}}', "mg/dL, mg/L"),
        ('{"columns": {"A": {"field": "sex", "value": {}}}}', "may have only"),
    ],
)
def test_a_bad_map(tmp_path, content, message):
    (path := tmp_path / "map.json").write_text(content)
    with pytest.raises(InputError, match=message):
        read_map(path)
