"""The registry's fields, described once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from math import isnan


class Kind(StrEnum):
    ID = "id"
    NUMBER = "number"
    ORDINAL = "ordinal"
    BINARY = "binary"
    CATEGORY = "category"


class Domain(StrEnum):
    DEMOGRAPHIC = "Demographic"
    ANATOMICAL = "Anatomical"
    OPERATIVE = "Operative"
    HISTOPATHOLOGICAL = "Histopathological"
    NODAL = "Nodal"
    COMORBIDITY = "Comorbidity"
    BLOOD = "Blood"
    COURSE = "Clinical course"
    STAGING = "Staging"


CLARK_LEVELS = ("I", "II", "III", "IV", "V")


@dataclass(frozen=True, eq=False)
class Field:
    key: str
    label: str
    kind: Kind
    domain: Domain
    # The unit of every stored value.
    unit: str = ""
    # A value outside this range, both ends included, is impossible.
    plausible: tuple[float, float] = (0, 1)
    # Stored key -> label.
    categories: Mapping[str, str] = field(default_factory=dict)
    # Another unit -> the factor that turns it into `unit`.
    other_units: Mapping[str, float] = field(default_factory=dict)

    @property
    def numeric(self) -> bool:
        """Whether a frame holds this field as float64 rather than as text."""
        return self.kind not in (Kind.ID, Kind.CATEGORY)

    @property
    def units(self) -> dict[str, float]:
        """Every unit that the field may come in, the stored one first, with its factor."""
        return {self.unit: 1.0, **self.other_units} if self.unit else {}

    def describe(self, value: float | str | None) -> str:
        """A stored value as a clinician reads it: "2.4 mm", "IV", "yes", "Nodular", "unknown"."""
        if isinstance(value, str):
            return self.categories.get(value, value)
        if value is None or isnan(value):
            return "unknown"
        if self.kind is Kind.BINARY:
            return "yes" if value else "no"
        if self.kind is Kind.ORDINAL:
            return CLARK_LEVELS[round(value) - 1]
        return f"{round(value, 2):g} {self.unit}".replace(" /", "/").strip()


def _number(
    key: str,
    label: str,
    domain: Domain,
    unit: str,
    plausible: tuple[float, float],
    other_units: Mapping[str, float] | None = None,
) -> Field:
    return Field(key, label, Kind.NUMBER, domain, unit, plausible, other_units=other_units or {})


def _binary(key: str, label: str, domain: Domain) -> Field:
    return Field(key, label, Kind.BINARY, domain)


def _category(key: str, label: str, domain: Domain, /, **categories: str) -> Field:
    return Field(key, label, Kind.CATEGORY, domain, categories=categories)


_HISTOLOGY, _BLOOD = Domain.HISTOPATHOLOGICAL, Domain.BLOOD
_LENGTH = {"cm": 10, "0.1 mm": 0.1, "0.01 mm": 0.01, "µm": 0.001}
_ENZYME = {"µkat/L": 60.0, "nkat/L": 0.06}
_CALCIUM = {"mmol/L": 1 / 0.2495, "mEq/L": 0.5 / 0.2495, "mg/L": 0.1}
_STAGES = "0 I IA IB II IIA IIB IIC III IIIA IIIB IIIC IIID IV".split()  # noqa: SIM905

# What `registry read` always writes, in this order.
CORE_FIELDS = (
    Field("id", "Patient id", Kind.ID, Domain.DEMOGRAPHIC),
    _number(
        "age", "Age", Domain.DEMOGRAPHIC, "years", (0, 120), {"months": 1 / 12, "days": 1 / 365.25}
    ),
    _category("sex", "Sex", Domain.DEMOGRAPHIC, female="Female", male="Male"),
    _category(
        "site",
        "Site",
        Domain.ANATOMICAL,
        face="Face",
        scalp="Scalp",
        neck="Neck",
        head_and_neck="Head and neck",
        trunk="Trunk",
        limbs="Limbs",
        other="Other",
    ),
    _number("breslow_mm", "Breslow thickness", _HISTOLOGY, "mm", (0, 100), _LENGTH),
    _number("mitoses_per_mm2", "Mitotic rate", _HISTOLOGY, "/mm²", (0, 200)),
    Field("clark_level", "Clark level", Kind.ORDINAL, _HISTOLOGY, plausible=(1, 5)),
    _binary("ulceration", "Ulceration", _HISTOLOGY),
    _binary("lvi", "Lymphovascular invasion", _HISTOLOGY),
    _binary("vgp", "Vertical growth phase", _HISTOLOGY),
    _category(
        "subtype",
        "Subtype",
        _HISTOLOGY,
        superficial_spreading="Superficial spreading",
        nodular="Nodular",
        acral_lentiginous="Acral lentiginous",
        lentigo_maligna="Lentigo maligna melanoma",
        in_situ="In situ",
        other="Other",
    ),
    _binary("satellitosis", "Satellite or in-transit metastasis", _HISTOLOGY),
    _binary("palpable_adenopathy", "Palpable adenopathy", Domain.NODAL),
    _binary("comorbidity", "Comorbidity", Domain.COMORBIDITY),
    _binary("node_positive", "Node-positive", Domain.NODAL),
    _number("crp_mg_dl", "CRP", _BLOOD, "mg/dL", (0, 70), {"mg/L": 0.1}),
    _number("il6_pg_ml", "IL-6", _BLOOD, "pg/mL", (0, 50_000), {"ng/mL": 1000}),
    _number("ldh_u_l", "LDH", _BLOOD, "U/L", (30, 30_000), _ENZYME),
    _number(
        "glucose_mg_dl", "Glucose", _BLOOD, "mg/dL", (20, 1200), {"mmol/L": 1 / 0.05551, "g/L": 100}
    ),
    _number("alp_u_l", "Alkaline phosphatase", _BLOOD, "U/L", (8, 5000), _ENZYME),
    _number("calcium_mg_dl", "Total calcium", _BLOOD, "mg/dL", (4, 20), _CALCIUM),
    _number("albumin_g_dl", "Albumin", _BLOOD, "g/dL", (1, 7), {"g/L": 0.1, "mg/dL": 0.001}),
    _number("corrected_calcium_mg_dl", "Corrected calcium", _BLOOD, "mg/dL", (4, 20), _CALCIUM),
    _number("vitamin_d_ng_ml", "Vitamin D", _BLOOD, "ng/mL", (0, 250), {"nmol/L": 1 / 2.496}),
)

# Written only where the registry has them.
FURTHER_FIELDS = (
    _category("background", "Background", Domain.DEMOGRAPHIC, urban="Urban", rural="Rural"),
    _binary("general_anesthesia", "General anaesthesia", Domain.OPERATIVE),
    _binary("alternative_anesthesia", "Other anaesthesia", Domain.OPERATIVE),
    _binary("primary_closure", "Primary closure", Domain.OPERATIVE),
    _binary("local_flap", "Local flap", Domain.OPERATIVE),
    _binary("locoregional_flap", "Locoregional flap", Domain.OPERATIVE),
    _binary("graft", "Skin graft", Domain.OPERATIVE),
    _binary("lymphoscintigraphy", "Lymphoscintigraphy", Domain.NODAL),
    _category(
        "nodal_basin",
        "Nodal basin",
        Domain.NODAL,
        cervical="Cervical",
        axillary="Axillary",
        inguinal="Inguinal",
        multiple="Several",
        other="Other",
    ),
    _number("ionized_calcium_mg_dl", "Ionised calcium", _BLOOD, "mg/dL", (2, 10), _CALCIUM),
    _number("hospital_days", "Hospital stay", Domain.COURSE, "days", (0, 365)),
    _category("stage", "Stage", Domain.STAGING, **{stage: stage for stage in _STAGES}),
    _number("diagnosis_year", "Year of diagnosis", Domain.COURSE, "", (1900, 2100)),
)

FIELDS = {item.key: item for item in CORE_FIELDS + FURTHER_FIELDS}
