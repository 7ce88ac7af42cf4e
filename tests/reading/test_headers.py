# ruff: noqa: E501  (each table of spellings reads best with a line for each meaning)
import pytest

from dermdesk.registry.fields import FIELDS
from dermdesk.registry.reading.headers import match_header
from dermdesk.registry.reading.keys import split_key

HEADERS = {
    "id": "Patient ID|patient_id|PatientID|Pat.-Nr.|Patienten-ID|N° patient|Nº paciente|Cod pacient|Nr. crt.|Codice paziente|Case #|ID|Pt No|Study no.|Número de paciente|N.º do doente",
    "age": "Age|Age (years)|Age at diagnosis|Alter|Alter bei Diagnose|Âge|Edad (años)|Età|Idade|Vârstă|Vârsta (ani)|Age at melanoma diagnosis|Age at biopsy|AgeDx|Pt age|Patient's age|Alter des Patienten|Alter zum Zeitpunkt der Diagnose|Age at time of surgery|Edad al diagnóstico|Âge au moment du diagnostic|Vârsta la internare",
    "sex": "Sex|Gender|Geschlecht|Sexe|Sexo|Sesso|Gen|Sex (M/F)|Sex (1=male, 2=female)",
    "site": "Site|Tumour site|Primary site|Anatomical location|Lokalisation|Localisation|Siège|Localización|Sede|Localização|Localizare|Localizarea tumorii",
    "breslow_mm": "Breslow|Breslow thickness (mm)|Breslow depth|breslowThickness|Tumor thickness|Thickness, mm|Tumordicke (mm)|Tumordicke nach Breslow|Épaisseur de Breslow|Indice de Breslow|Espesor de Breslow|Grosor tumoral|Spessore di Breslow|Espessura de Breslow|Indice Breslow (mm)|Grosime Breslow|Bresslow|Depth of invasion (mm)",
    "mitoses_per_mm2": "Mitoses|Mitoses/mm²|Mitotic rate (per mm2)|Mitotic index|No. of mitoses|Mitoserate|Mitosen/mm²|Index mitotique|Índice mitótico|Mitosis por mm2|Indice mitotico|Mitosi/mmq|Nr. mitoze/mm2|Rata mitotică",
    "clark_level": "Clark|Clark's level|Clark level (I-V)|Clark-Level|Niveau de Clark|Nivel de Clark|Livello di Clark|Nível de Clark|Nivel Clark",
    "ulceration": "Ulceration|Ulcerated?|Ulceration (yes/no)|Ulceration present|Presence of ulceration|Ulzeration (ja/nein)|Ulcération|Ulceración|Ulcerazione|Ulceração|Ulcerație|Ulceraţie (da/nu)|Ulceraþie|Ulcreation|Ulceration yes/no/unknown|Ulceration (if known)|Ulceration yes or no|Ulzeration ja oder nein",
    "lvi": "LVI|Lymphovascular invasion|Lympho-vascular invasion|Lymphovaskuläre Invasion|Lymphgefäßinvasion|Gefäßinvasion|Emboles vasculaires|Invasion lymphovasculaire|Invasión linfovascular|Invasione linfovascolare|Invasão angiolinfática|Invazie limfovasculară|Invazie limfo-vasculara|Lymphovascular invasion (yes/no/not reported)",
    "vgp": "VGP|Vertical growth phase|Growth phase|Vertikale Wachstumsphase|Phase de croissance verticale|Fase de crecimiento vertical|Fase di crescita verticale|Fase de crescimento vertical|Faza de creștere verticală|Creștere verticală",
    "subtype": "Subtype|Histological subtype|Melanoma type|Histologischer Subtyp|Melanomtyp|Type histologique|Sous-type|Subtipo histológico|Istotipo|Tipo histológico|Tip histopatologic",
    "satellitosis": "Satellitosis|Microsatellites|Satellite/in-transit metastasis|In-transit mets|Satellitenmetastasen|Nodules satellites|Satelitosis|Satellitosi|Satelitose|Satelitoză|Metastaze în tranzit",
    "palpable_adenopathy": "Palpable adenopathy|Palpable nodes|Tastbare Lymphknoten|Adénopathie palpable|Adenopatías palpables|Linfonodi palpabili|Adenopatia palpável|Adenopatie palpabilă|Clinically positive nodes",
    "comorbidity": "Comorbidity|Comorbidities|Begleiterkrankungen|Comorbidités|Comorbilidades|Comorbidità|Comorbidades|Comorbidități",
    "node_positive": "Node positive|Nodal status|Lymph node metastasis|LNM|LN status|Lymphknotenmetastasen|LK-Status|Métastase ganglionnaire|Atteinte ganglionnaire|Metástasis ganglionar|Afectación ganglionar|Metastasi linfonodali|Metástase linfonodal|Metastaze ganglionare|Status ganglionar",
    "sentinel_result": "SLN status|SLNB result|Sentinel node positive|SLN+|Sentinel-Lymphknoten positiv|Wächterlymphknoten Befund|Ganglion sentinelle positif|Ganglio centinela positivo|Esito linfonodo sentinella|Linfonodo sentinela positivo|Ganglion santinelă pozitiv",
    "positive_nodes": "Positive nodes|No. of positive nodes|Nodes positive/examined|Positive Lymphknoten|Ganglions envahis|Ganglios positivos|Linfonodi positivi|Nr. ganglioni pozitivi",
    "nodes_examined": "Nodes examined|SLNB performed|Sentinel nodes removed|Entfernte Lymphknoten|Ganglions prélevés",
    "node_column": "SLN|Sentinel node biopsy|Lymph nodes|Wächterlymphknoten|Ganglio centinela|Ganglion santinelă",
    "n_category": "pN|N stage|pN category|pN (AJCC 8)|pN-Stadium|Stade pN|pTNM|ajcc_nodes_pathologic_pn",
    "clinical_n": "cN|Clinical N stage|clinical_N",
    "crp_mg_dl": "CRP|CRP (mg/L)|hsCRP|High-sensitivity CRP|C-reactive protein|C-reaktives Protein|Protéine C réactive|PCR (mg/dl)|Proteína C reactiva|Proteina C reattiva|Proteina C reactivă|CRP (mg/L, normal <5)",
    "il6_pg_ml": "IL-6|IL6 (pg/mL)|Interleukin-6|Interleukine 6|Interleucina 6|Interleukina-6",
    "ldh_u_l": "LDH|LDH (U/L)|Serum LDH|Lactate dehydrogenase|Laktatdehydrogenase|Lactato deshidrogenasa|DHL|Lactat dehidrogenază",
    "glucose_mg_dl": "Glucose|Fasting glucose (mmol/L)|Blutzucker|Nüchternglukose|Glycémie à jeun|Glucosa|Glucemia|Glicemia|Glicose|Glicemie",
    "alp_u_l": "ALP|Alk. phos.|Alkaline phosphatase|Alkalische Phosphatase|AP|Phosphatases alcalines|PAL|Fosfatasa alcalina|Fosfatasi alcalina|Fosfatază alcalină",
    "calcium_mg_dl": "Calcium|Total calcium|Ca (mmol/l)|Gesamtkalzium|Calcémie|Calcio total|Cálcio|Calciu total|Calciu seric",
    "corrected_calcium_mg_dl": "Corrected calcium|Albumin-corrected calcium|Ca corr.|Korrigiertes Kalzium|Calcémie corrigée|Calcio corregido|Calcio corretto|Cálcio corrigido|Calciu corectat",
    "ionized_calcium_mg_dl": "Ionized calcium|Ionisiertes Calcium|Calcium ionisé|Calcio iónico|Calciu ionic",
    "albumin_g_dl": "Albumin|Serum albumin (g/L)|Albumine|Albúmina|Albumină serică",
    "vitamin_d_ng_ml": "Vitamin D|Vit. D|25-OH vitamin D (nmol/L)|25(OH)D|25-OH-Vitamin-D3|Vitamine D|Vitamina D",
    "stage": "Stage|AJCC stage|Stadium|Stade|Estadio|Stadio|Estadiamento|Stadiu",
    "hospital_days": "Length of stay|Hospitalization (days)|Verweildauer|Zile de spitalizare",
    "identifier": "Name|Patient name|Nachname|Prénom|Apellidos|Cognome|Nume și prenume|Address|Telefon",
    "birth_date": "DOB|Date of birth|Geburtsdatum|Fecha de nacimiento|Data nașterii",
    "record_number": "MRN|NHS number|CNP|Codice fiscale",
}  # fmt: skip

ABOUT_SOMETHING_ELSE = (
    "status|time|Date of sentinel biopsy|Age at death|Age group|Breslow group|Breslow >2 mm|"
    "log Breslow|Ulceration width|Non-ulcerated|No ulceration|LDH upper limit|LDH elevated|"
    "LDH at recurrence|Post-op CRP|Urine glucose|HbA1c|CRP/albumin ratio|Distant metastasis|"
    "Nodal recurrence|Sentinel node size|Node negative|Perineural invasion|Site of recurrence|"
    "Metastatic site|Number of tumours|Gewicht|Skin type|pathologic_M|Family history|"
    "1,25-dihydroxy vitamin D|Vitamin D deficiency|Calcium channel blocker|Date|Tumour size|"
    "Extracapsular nodal extension|Microsatellite instability|Clinical stage|Vital status|"
    "Lymphocytic infiltrate|Tumor-infiltrating lymphocytes|Infiltrat limfocitar|CA 19-9"
)

# A field's name in a header that gives it to another person, disease, tumour, event or question.
NOT_THE_FIELD = {
    "Sex|Age|Breslow": "{} of mother|{} of surgeon|Partner {}|{} of relative",
    "Breslow|Mitoses|Ulceration|Clark level|Age": "{} of metastasis|{} of second melanoma",
    "Ulceration|LVI|Microsatellites|VGP": "{} assessed|{} unknown|{} reported?|{} beurteilbar|{}: no|{} (nein)|{}___0",
    "Ulcer": "Leg {}|Diabetic foot {}|Pressure {}|{} (gastric)|{}a péptica|{}e gastrique",
    "Age": "{} of lesion|Tumour {} (months)|{} at first sunburn|Gestational {}|{} quit smoking",
    "Calcium|Vitamin D": "{} intake|{} dose|{} binding protein|{} ref. max",
    "Breslow": "{} z-score|{} squared|{} by ultrasound",
    "Mitoses": "Epidermal {}|Junctional {}",
    "Ulceration": "{} depth",
    "Nodular": "{} goitre|{} BCC",
}


def meaning_of(header):
    match = match_header(header)
    return match and match.meaning.plain


@pytest.mark.parametrize("key", HEADERS)
def test_headers_in_seven_languages(key):
    for spell in str, str.upper, lambda text: f"  {text.replace(' ', '_')} ":
        found = {header: meaning_of(spell(header)) for header in HEADERS[key].split("|")}
        assert {h: m for h, m in found.items() if m != key} == {}


@pytest.mark.parametrize("header", ["Tumour number", "Lesion ID"])
def test_a_tumours_number_is_no_patient_id(header):
    assert meaning_of(header) == "tumour_number"


def test_a_header_about_something_else_is_not_matched():
    found = {header: meaning_of(header) for header in ABOUT_SOMETHING_ELSE.split("|")}
    assert {header: key for header, key in found.items() if key} == {}


@pytest.mark.parametrize("names", NOT_THE_FIELD)
def test_a_field_s_name_alone_does_not_make_a_column_that_field(names):
    forms = NOT_THE_FIELD[names].split("|")
    assert all(map(meaning_of, names.split("|")))
    headers = [form.format(name) for name in names.split("|") for form in forms]
    assert [header for header in headers if meaning_of(header)] == []


def test_every_field_is_matched_by_its_own_key():
    assert [meaning_of(key) for key in FIELDS] == list(FIELDS)


@pytest.mark.parametrize(
    ("header", "key"),
    [
        ("Ulceration (1=yes, 2=no)", {"1": "yes", "2": "no"}),
        ("Ulzeration [1 - ja / 2 - nein]", {"1": "ja", "2": "nein"}),
        ("Sex (male=0; female=1)", {"0": "male", "1": "female"}),
        ("LVI 0=no 1=yes 9=n/a", {"0": "no", "1": "yes", "9": "n/a"}),
        ("Ulceration (1 no, 2 yes)", {"1": "no", "2": "yes"}),
        ("Ulceration (yes: 0, no: 1)", {"0": "yes", "1": "no"}),
        ("25-OH vitamin D", {}),
    ],
)
def test_a_key_in_the_header(header, key):
    assert split_key(header)[1] == key


def test_a_later_or_derived_value_is_not_the_field():
    others = [
        *("LDH week 12", "CRP at 6 months", "IL-6 Tag 3", "Delta CRP", "CRP/albumin", "LDH (xULN)"),
        *("Bone ALP", "IL-6R", "Glucose 2h", "Vitamin D2", "sqrt Breslow", "Breslow HFUS"),
    ]
    assert [header for header in others if match_header(header)] == []
    assert all(map(match_header, ["IL-6 day 0", "CRP 1 day before surgery", "Vitamin D3"]))


@pytest.mark.parametrize(
    "header",
    [
        "LVI/PNI",
        "Ulceration/regression",
        "Ulceration (clinical)",
        "Breslow (ultrasound)",
        "Lymph node/in-transit metastasis",
    ],
)
def test_a_yes_that_may_be_about_something_else_is_not_the_field(header):
    assert (match := match_header(header)) is None or match.meaning.key == "node_column"
