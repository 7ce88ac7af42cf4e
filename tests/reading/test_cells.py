# ruff: noqa: E501, SIM905  (each table of spellings reads best with a line for each meaning)
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dermdesk.registry.fields import FIELDS, Kind
from dermdesk.registry.reading.cells import Unreadable, tidy
from dermdesk.registry.reading.meanings import MEANINGS
from dermdesk.registry.reading.nodes import N2C, NOT_EXAMINED
from dermdesk.registry.reading.parsers import parse
from dermdesk.registry.reading.quantities import Quantity
from dermdesk.registry.reading.typed import typed_value

ASIDE = "set aside"
UNKNOWN = "|?|NA|N/A|n.a.|#N/A|NaN|NULL|unknown|[Not Available]|not assessed|Not reported|pending|k.A.|keine Angabe|unbekannt|nicht beurteilbar|inconnu|non renseigné|NR|desconocido|no consta|sin datos|no valorable|non noto|n.d.|não informado|sem dados|necunoscut|nu se știe|neprecizat|Blank(s)|no data|.|--"  # fmt: skip

CELLS = {
    "ulceration": {
        1: "yes|Y|TRUE|1|1.0|+|ja|oui|sí|sim|da|DA|present|Présente|prezentă|vorhanden|positive|ulcerated|ulzeriert|Ulceration present|present, focal|1 - yes|con ulceración|✓|present (3 mm)",
        0: "no|N|FALSE|0|nein|non|não|nu|absent|Absentă|ausente|assente|neg.|none|not identified|Not present|non-ulcerated|nonulcerated|neulcerat|nicht ulzeriert|keine|sin ulceración|fără ulcerație|pas d'ulcération|Ulceration not identified/not present|no evidence of ulceration",
        ASIDE: "yes?|yes/no|possible|suspected|not absent|not excluded|cannot exclude|2|9|0.5|no, yes|present, not extensive|0 - yes|1 - no|+/-|±|<1",
    },
    "lvi": {1: "L1|L0 V1|V1|L1 Vx|L1 V0 Pn0", 0: "L0|L0V0|L0 V0 Pn1", ASIDE: "LX|L0 VX"},
    "vgp": {1: "vertical|Vertical growth phase|radial and vertical|verticală", 0: "radial|horizontal|no vertical growth"},
    "comorbidity": {1: "HTA, diabet|DM2|2|yes", 0: "none|no known comorbidities|keine|0|fără"},
    "clark_level": {
        4: "IV|iv|4|4.0|Level IV|Clark IV|Ⅳ|nivel 4|Clark's level IV|IV (melanoma invades reticular dermis)|4 - reticular",
        3: "III (fills and expands papillary dermis)|III, papillary dermis",
        ASIDE: "II (reticular dermis)|III/IV reticular|IV reticular?|0|6|VI|III-IV|III/IV|3.5|3-4|IV?|-4|>IV|4.05",
    },
    "sex": {"female": "F|w|female|weiblich|Femme|mujer|feminin|♀", "male": "M|male|männlich|Homme|varón|bărbat|B|♂"},
    "subtype": {
        "nodular": "NM|nodular|Nodular melanoma|noduläres Melanom|nodulaire|melanom nodular|8721/3",
        "superficial_spreading": "SSM|superficial spreading|superfiziell spreitend|MES|à extension superficielle|extensiv în suprafață|8743",
        "acral_lentiginous": "ALM|akrolentiginös|lentiginoso acral",
        "in_situ": "in situ|MIS|SSM in situ|8743/2",
        "other": "desmoplastic|8745/3",
        None: "melanoma NOS|malignant melanoma|8720/3|unclassified",
        ASIDE: "SSM/NM|non-nodular|naevus|nodular?|8720/0",
    },
    "site": {
        "trunk": "Back|upper back|left shoulder blade|sternum|Rücken|dos|espalda|tronco|torace posterior|C44.5|C435|C44.5-Skin of trunk",
        "limbs": "left arm|Unterschenkel|membre inférieur|pierna|arto superiore|gambă|Extremities|back of hand|dorso de la mano|dos du pied|face interne de la cuisse|cara anterior del muslo",
        "face": "cheek|Wange|față|dos du nez",
        "neck": "back of the neck|nape",
        "scalp": "scalp|cuir chevelu|behaarter Kopf",
        "head_and_neck": "Head and neck|Kopf/Hals|C44.4",
        ASIDE: "Trunk and arm|shoulder blade, arm|C77.3",
    },
    "positive_nodes": {1: "2|>3|≥4|4+|1-3|>0", 0: "0|none", ASIDE: "<1|0-1|>=0|99"},
    "stage": {"IIIB": "IIIB|Stage IIIb|3b|stadiul III B", "0": "0", "IV": "IV|4", ASIDE: "II-III|I/II|V|I II"},
    "node_positive": {
        1: "pN1a|N2b|pN3|N3c|pN1a(sn)|N+|2/14|1 of 3|positive (1/3)|pT3b pN1a M0|pT2aN1M0|positiv|micrometastasis|pN1a (1/2)|metastatic|N1mi",
        0: "pN0|N0|pN0(sn)|N1c|pN1c|0/3|0/3 positive|negative|benign|o.B.|tumorfrei|no metastasis|pT2a pN0 cM0|N-|pN0 (0/2 sn)",
        None: "NX|pNx|cN0|cN1|cT2 N0 M0|pT2a cN0",
        NOT_EXAMINED: "not done|no nodes examined|0/0|nicht durchgeführt|neefectuat",
        N2C: "N2c|pN2c",
        ASIDE: "3/2|negative (2/3)|pN0 (1/2)|pN0(i+)|N4|1/2/2020|N1?|0/2, 1/14",
    },
}  # fmt: skip


def read(key, text):
    try:
        return parse(tidy(text), MEANINGS[key])
    except Unreadable:
        return ASIDE


@pytest.mark.parametrize("key", CELLS)
def test_values_as_people_type_them(key):
    wanted = {text: value for value, texts in CELLS[key].items() for text in texts.split("|")}
    assert {text: found for text in wanted if (found := read(key, text)) != wanted[text]} == {}


@pytest.mark.parametrize("key", [key for key in FIELDS if key != "id"])
def test_unknown_is_never_no_or_zero(key):
    assert {
        text: found for text in UNKNOWN.split("|") if (found := read(key, text)) is not None
    } == {}


@pytest.mark.parametrize(
    ("key", "texts", "wanted"),
    [
        ("breslow_mm", "1.2|1,2|1,2 mm|1.2mm|1.20| 1.2\u00a0|ca. 1,2|1·2|１.２|1.2E+00|'1.2|0.12 cm|1200 µm|1.2*", 1.2),
        ("breslow_mm", ".8|,8", 0.8),
        ("mitoses_per_mm2", "3|3/mm²|3 per mm2|3 mitoses/mm2|3 Mitosen pro mm²|3/mm^2|3/mmq", 3),
        ("mitoses_per_mm2", "0|none|absent|no mitoses|keine|not identified", 0),
        ("mitoses_per_mm2", ">10|10+|10/mm² (at least)|≥ 10|more than 10|peste 10", 10),
        ("crp_mg_dl", "<0.5|< 0,5|<5 mg/L|unter 0,5", 0.25),
        ("ldh_u_l", "1234|1,234|1 234|1'234|1.234,0|1,234.0|1234 U/l|1234 UI/L|1234 H", 1234),
        ("ldh_u_l", "4 µkat/L|4 μkat/l|4 ukat/L", 240),
        ("glucose_mg_dl", "5.551 mmol/L|1 g/L|100 mg%", 100),
        ("calcium_mg_dl", "2.495 mmol/L", 10),
        ("albumin_g_dl", "42 g/L", 4.2),
        ("vitamin_d_ng_ml", "49.92 nmol/L|20 µg/L", 20),
        ("age", "65|65 years|65 ani|65 J.|65 años", 65),
    ],
)  # fmt: skip
def test_measurements(key, texts, wanted):
    for text in texts.split("|"):
        assert typed_value(text, FIELDS[key], FIELDS[key].unit) == pytest.approx(wanted), text


@pytest.mark.parametrize(
    "text",
    "1-2|1.2-1.5|1.2 / 3.4|1.2.3|1,2,3|1 2|2x3|-1|−1|250|1.2?|thin|2.5¹|1½|1e99|2024-05-01|01.05.2024|1-May|Mai 02|1.2 kg|3 HPF|1.2 mm (0.8)|1.2%|inf|T2|1.2 <".split("|"),
)  # fmt: skip
def test_what_is_not_one_possible_thickness(text):
    with pytest.raises(Unreadable):
        typed_value(text, FIELDS["breslow_mm"], "mm")


def test_mitoses_per_field_are_not_taken_for_per_mm2():
    assert [read("mitoses_per_mm2", text) for text in ("3/10 HPF", "3/HPF", "3/10", "3/5 mm2")] == [
        ASIDE
    ] * 4


PIECES = [
    *"0123456789.,/-+<>=?() ²µ−%",
    "mm",
    "pN",
    "no",
    "yes",
    "not ",
    "mg/L",
    "IV",
    "e",
    "٣",
    "C44.",
]
ANY_TEXT = st.one_of(
    st.text(max_size=12), st.lists(st.sampled_from(PIECES), max_size=7).map("".join)
)


@given(ANY_TEXT)
def test_any_text_gives_a_possible_value_or_a_reason(text):
    for key, meaning in MEANINGS.items():
        if not meaning.field or meaning.coding or key == "id":
            continue
        value = read(key, text)
        if value in (None, ASIDE) or key not in FIELDS or key == "node_positive":
            continue
        if meaning.field.kind is Kind.CATEGORY:
            assert value in meaning.field.categories
        elif not isinstance(value, Quantity):
            assert meaning.field.plausible[0] <= value <= meaning.field.plausible[1]


@given(
    st.integers(1, 9000),
    st.sampled_from(".,"),
    st.sampled_from(["", "mm", " mm", " MM", "\u00a0mm"]),
    st.sampled_from(["", " ", "\t", "\u200b"]),
)
def test_a_thickness_reads_the_same_however_it_is_written(hundredths, mark, unit, padding):
    text = f"{padding}{hundredths // 100}{mark}{hundredths % 100:02}{unit}{padding}"
    assert typed_value(text, FIELDS["breslow_mm"], "mm") == pytest.approx(hundredths / 100)


@given(st.integers(0, 40), st.integers(1, 40), st.sampled_from(["/", " / ", " of ", " von "]))
def test_node_counts(positive, examined, between):
    wanted = ASIDE if positive > examined else float(positive > 0)
    assert read("node_positive", f"{positive}{between}{examined}") == wanted
