# ruff: noqa: E501  (each table of spellings reads best with a line for each meaning)
"""SEER and NAACCR codes."""

import csv
import json

import pytest

from dermdesk.registry.reading.cells import site, subtype
from dermdesk.registry.reading.meanings import MEANINGS
from dermdesk.registry.reading.parsers import decode, parse
from tests.reading.sheets import imported, one_column, values

_ = None


@pytest.mark.parametrize(
    ("header", "cells", "key", "wanted"),
    [
        ("CS site-specific factor 1 (2004-2017 varying by schema)", "075|120|980|988|999|Blank(s)", "breslow_mm", [0.75, 1.2, 9.8, _, _, _]),
        ("csSiteSpecificFactor1", "75|9", "breslow_mm", [0.75, 0.09]),
        ("CS_SITESPECIFIC_FACTOR_1", "75", "breslow_mm", [0.75]),
        ("Breslow (CS SSF1)", "250", "breslow_mm", [2.5]),
        ("CS SSF2", "000|010|999", "ulceration", [0, 1, _]),
        ("SSF5", "250|801|826|931|998", "ldh_u_l", [250, 810.5, 1325.5, 9950.5, _]),
        ("SSF7", "000|011|990|996", "mitoses_per_mm2", [0, 11, 0.5, _]),
        ("SSF9", "000|010|998", "vgp", [0, 1, _]),
        ("Breslow Thickness Recode (2010+)", "1.2|XX.9|A2.0|0.0", "breslow_mm", [1.2, _, 2, _]),
        ("Breslow Tumor Thickness", "1.2|XX.9|A2.0", "breslow_mm", [1.2, _, 2]),
        ("Mitotic Rate Melanoma", "00|07|X2|X9", "mitoses_per_mm2", [0, 7, 0.5, _]),
        ("lymphVascularInvasion", "0|1|2|3|4|8|9", "lvi", [0, 1, 1, 1, 1, _, _]),
        ("LVI (NAACCR)", "0|2|9", "lvi", [0, 1, _]),
        ("Lymph-vascular invasion", "1|2|1", "lvi", [_, _, _]),
        ("Regional nodes positive (1988+)", "00|02|95|97|98|99", "node_positive", [0, 1, 1, 1, _, _]),
        ("LDH Lab Value", "210.0|XXXXX.9", "ldh_u_l", [210, _]),
        ("EOD Primary Tumor (2018+)", "100|300|400|999", "clark_level", [2, 4, _, _]),
        ("EOD Regional Nodes (2018+)", "000|100|999", "node_positive", [_, 1, _]),
        ("Histologic Type ICD-O-3", "8721|8720", "subtype", ["nodular", _]),
        ("Primary Site", "445|446|449", "site", ["trunk", "limbs", _]),
    ],
)  # fmt: skip
def test_coded_columns(header, cells, key, wanted):
    assert values(one_column(header, cells.split("|")), key) == pytest.approx(wanted)


def test_plain_headers_are_coded_in_a_registrys_export():
    result = imported(
        [
            "Patient ID|Lymphovascular Invasion|Regional Nodes Positive|Regional Nodes Examined",
            "1|2|00|03",
            "2|9|98|00",
        ]
    )
    assert values(result, "lvi") == [1, _]
    assert values(result, "node_positive") == [0, _]


TABLES = {
    "cs_thickness": "cs-02.05.50/ssf1_jpl",
    "cs_ulceration": "cs-02.05.50/ssf2_kaa",
    "cs_clinical_nodes": "cs-02.05.50/ssf3_laa",
    "cs_ldh": "cs-02.05.50/ssf5_nba",
    "cs_mitoses": "cs-02.05.50/ssf7_seb",
    "cs_growth_phase": "cs-02.05.50/ssf9_sed",
    "naaccr_lvi": "cs-02.05.50/lvi",
    "naaccr_thickness": "eod_public-3.3/breslow_thickness_79262",
    "naaccr_mitoses": "eod_public-3.3/mitotic_rate_melanoma_88184",
    "naaccr_ulceration": "eod_public-3.3/ulceration_5718",
    "naaccr_ldh": "eod_public-3.3/ldh_lab_value_85652",
    "naaccr_positive_nodes": "eod_public-3.3/nodes_pos_fah",
    "naaccr_nodes_examined": "eod_public-3.3/sentinel_nodes_exam_7235",
    "eod_nodes": "eod_public-3.3/nodes_dam",
    "eod_extension": "eod_public-3.3/extension_ban",
}


@pytest.mark.parametrize("key", TABLES)
def test_every_published_code_is_known_and_unknown_stays_unknown(key, reference_data):
    table = json.loads(
        (reference_data / "registry-codes" / f"{TABLES[key]}.json").read_text("utf-8")
    )
    for codes, description, *_rest in table["rows"]:
        for code in codes.split("-"):
            value = parse(decode(code, MEANINGS[key]), MEANINGS[key])
            if description.startswith(("Not applicable", "Unknown", "Not documented", "Test ")):
                assert value is None, code
            if description.startswith("Range of values"):
                low, high = map(int, description.split(" is ")[1].split(" - "))
                assert value.number == (low + high) / 2


def test_icd_o_tables(reference_data):
    def rows(name):
        return csv.reader(
            (reference_data / "registry-codes" / name).read_text("utf-8").splitlines()
        )

    for code, behaviour, term, *_rest in rows("histology_8720-8790_allTerms.csv"):
        if behaviour in ("2", "3"):
            found = subtype(f"{code}/{behaviour}")
            assert (found == "in_situ") == (behaviour == "2")
            assert found != "nodular" or "nodular" in term.lower()
    sites = {site(code) for code, *_rest in rows("primarySite.csv") if code.startswith("C44")}
    assert sites == {"face", "head_and_neck", "trunk", "limbs", None}
