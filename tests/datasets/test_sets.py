"""Each publisher's layout, in miniature. The tables are synthetic."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dermdesk.checklist.criteria import CRITERIA
from dermdesk.datasets.case import split_of
from dermdesk.datasets.catalog import read_cases
from dermdesk.errors import InputError


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def test_derm7pt_keeps_its_split_and_its_points(tmp_path):
    table = (
        "case_num,diagnosis,pigment_network,streaks,pigmentation,regression_structures,"
        "dots_and_globules,blue_whitish_veil,vascular_structures,location,sex,clinic,derm\n"
        "1,melanoma (in situ),atypical,regular,localized irregular,white areas,absent,present,"
        "dotted,back,male,A/a1.jpg,A/A2.JPG\n"
        "2,clark nevus,typical,absent,absent,absent,irregular,absent,comma,acral,female,"
        "A/a3.jpg,A/a3.jpg\n"
    )
    indexes = {
        f"meta/{n}_indexes.csv": f"indexes\n{i}"
        for n, i in (("train", 1), ("valid", ""), ("test", 0))
    }
    photos = dict.fromkeys(("images/A/A1.JPG", "images/A/a2.jpg", "images/A/a3.jpg"), "")
    melanoma, nevus = read_cases(lay_out(tmp_path, {"meta/meta.csv": table} | indexes | photos))
    assert (melanoma.diagnosis, melanoma.split, melanoma.clinical.name) == ("mel", "test", "A1.JPG")
    assert (nevus.diagnosis, nevus.split, nevus.clinical) == ("nv", "train", None)
    scores = [sum(c.points * case.labels[c.key] for c in CRITERIA) for case in (melanoma, nevus)]
    assert scores == [8, 1]


def test_ham10000_and_milk10k_as_published_side_by_side(tmp_path):
    rows = "".join(f"L{n // 2},I{n},akiec,45.0,male,face\n" for n in range(40))
    monet = "ulceration_crust", "vasculature_vessels", "erythema", "pigmented"
    files = {
        "ham/HAM10000_metadata.csv": "lesion_id,image_id,dx,age,sex,localization\n" + rows,
        **{f"ham/HAM10000_images_part_{n % 2}/I{n}.jpg": "" for n in range(40)},
        "milk/MILK10k_Training_GroundTruth.csv": "lesion_id,AKIEC,BCC,BEN_OTH,BKL,DF,INF,MAL_OTH,"
        "MEL,NV,SCCKA,VASC\nL,0,0,0,0,0,0,1.0,0,0,0,0\n",
        "milk/MILK10k_Training_Metadata.csv": "lesion_id,image_type,isic_id,age_approx,sex,site,"
        f"skin_tone_class,{','.join('MONET_' + name for name in monet)}\n"
        "L,clinical: close-up,C,,,,3,0,0,0,0\nL,dermoscopic,D,,,,3,0,0,0,0\n",
        **dict.fromkeys(("milk/Input/L/C.jpg", "milk/Input/L/D.jpg"), ""),
    }
    *ham, rare = read_cases(lay_out(tmp_path, files))
    assert [case.split for case in ham[::2]] == [case.split for case in ham[1::2]]
    assert len({case.split for case in ham}) > 1 and all(case.malignant for case in ham)
    assert (rare.diagnosis, rare.malignant, rare.dermoscopic.stem) == ("other", True, "D")


def test_only_the_isic_images_at_hand_are_read(tmp_path):
    header = "ID,pigment_network,negative_network,streaks,milia_like_cyst,globules"
    table = f"{header}\nA,1,0,0,0,1\nB,0,0,0,0,0\n"
    (case,) = read_cases(lay_out(tmp_path, {"attributes.csv": table, "images/A.jpg": ""}))
    assert [key for key, value in case.labels.items() if value] == [
        "isic_pigment_network",
        "isic_globules",
    ]


def test_a_clinics_missing_labels_stay_unknown(tmp_path):
    table = "Dermoscopic;Diagnosis;Streaks;Pigmentation\na.jpg;Melanoma;yes;\na.jpg;;?;0\n"
    first, second = read_cases(lay_out(tmp_path, {"cases.csv": table, "a.jpg": ""}))
    assert (first.diagnosis, first.malignant, first.labels) == ("mel", True, {"streaks": 1})
    assert (second.diagnosis, second.malignant, second.labels) == (None, None, {"pigmentation": 0})


@given(
    st.lists(
        st.tuples(st.integers(0, 5), st.integers(0, 2), st.booleans()), min_size=1, max_size=25
    )
)
def test_a_clinics_splits_never_separate_a_patient_or_a_lesion(tmp_path_factory, rows):
    table = "dermoscopic,patient_id,lesion_id\n" + "".join(
        f"a.jpg,{f'P{patient}' * named},L{patient}-{lesion}\n" for patient, lesion, named in rows
    )
    cases = read_cases(lay_out(tmp_path_factory.mktemp("set"), {"cases.csv": table, "a.jpg": ""}))
    splits = {}
    for (patient, lesion, named), case in zip(rows, cases, strict=True):
        for key in [(patient, lesion), *[patient] * named]:
            assert splits.setdefault(key, case.split) == case.split


def test_a_fifth_is_for_testing_and_a_tenth_for_validation():
    splits = [split_of(f"P{n}") for n in range(5000)]
    assert splits.count("test") == pytest.approx(1000, rel=0.1)
    assert splits.count("validation") == pytest.approx(500, rel=0.1)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": ""}, "holds none of these sets"),
        ({"cases.csv": "dermoscopic\nb.jpg\n"}, "row 2: there is no photo"),
        ({"cases.csv": "dermoscopic,diagnosis\na.jpg,mole\n"}, "row 2: 'mole' is no value"),
        ({"cases.csv": "dermoscopic,streaks\na.jpg,2\n"}, "row 2: '2' is no value of streaks"),
        ({"attributes.csv": "name\na\n"}, "is not laid out as ISIC"),
    ],
)
def test_a_wrong_table_names_the_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_cases(lay_out(tmp_path, files | {"a.jpg": ""}))
