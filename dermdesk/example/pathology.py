"""Made-up pathology and blood values for the melanoma-like example, by registry field."""

from collections.abc import Mapping

EXAMPLE_PATHOLOGY: Mapping[str, float | str] = {
    "age": 64,
    "sex": "female",
    "site": "trunk",
    "breslow_mm": 3.4,
    "mitoses_per_mm2": 7,
    "clark_level": 4,
    "ulceration": 1,
    "lvi": 0,
    "vgp": 1,
    "subtype": "superficial_spreading",
    "satellitosis": 0,
    "palpable_adenopathy": 0,
    "comorbidity": 1,
    "crp_mg_dl": 0.6,
    "il6_pg_ml": 4.1,
    "ldh_u_l": 212,
    "glucose_mg_dl": 104,
    "alp_u_l": 81,
    "calcium_mg_dl": 9.5,
    "albumin_g_dl": 4.2,
    "vitamin_d_ng_ml": 21,
}
