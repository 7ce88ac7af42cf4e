"""A made-up registry with every variable of the registry paper."""

import numpy as np

from dermdesk.registry.registry import Registry, patient_frame


def synthetic_registry(patients: int = 160, seed: int = 28, signal: float = 1.0) -> Registry:
    """Patients in whom one hidden aggressiveness drives both histology and nodal status.

    With `signal=0`, nodal status is independent of every predictor.
    """
    rng = np.random.default_rng(seed)

    def noise(spread: float = 1.0) -> np.ndarray:
        return rng.normal(0, spread, patients)

    def happens(logit: np.ndarray | float) -> np.ndarray:
        return rng.logistic(size=patients) < logit

    def sometimes_unknown(values: np.ndarray, share: float) -> np.ndarray:
        return np.where(rng.random(patients) < share, np.nan, values)

    aggressiveness = noise()
    inflammation = 0.35 * aggressiveness + noise(0.94)
    breslow = np.clip(np.exp(0.9 + 0.68 * aggressiveness + noise(0.3)), 0.3, 25).round(1)
    ulceration = happens(0.1 + 1.5 * aggressiveness)
    lvi = happens(-2.0 + 1.3 * aggressiveness)
    satellitosis = happens(-2.7 + 0.7 * aggressiveness)
    node_positive = happens(-1.25 + signal * (1.9 * aggressiveness + 0.15 * inflammation))
    site = rng.choice(
        ["face", "scalp", "neck", "trunk", "limbs"], patients, p=[0.12, 0.06, 0.05, 0.42, 0.35]
    )
    flat_subtype = np.where(
        (site == "limbs") & happens(-1.3), "acral_lentiginous", "superficial_spreading"
    )
    age = np.clip(62 + 2 * aggressiveness + noise(13), 19, 94).round()
    general_anesthesia = happens(0.6)
    closure = rng.choice(4, patients, p=[0.5, 0.25, 0.1, 0.15])
    calcium = 9.4 + noise(0.45)
    limb_basin = np.where(happens(0.3), "inguinal", "axillary")
    node_status = sometimes_unknown(node_positive, 0.014)
    stage = np.where(
        node_positive | satellitosis, "III", np.where(breslow + ulceration > 2, "II", "I")
    )
    columns = {
        "id": [f"SYN-{number:03}" for number in range(1, patients + 1)],
        "age": age,
        "sex": rng.choice(["female", "male"], patients),
        "site": site,
        "breslow_mm": breslow,
        "mitoses_per_mm2": np.minimum(
            rng.poisson(np.exp(1.5 + 0.8 * aggressiveness + noise(0.4))), 80
        ),
        "clark_level": np.digitize(np.log(breslow) + noise(0.3), [-0.4, 0.4, 1.8]) + 2,
        "ulceration": ulceration,
        "lvi": lvi,
        "vgp": happens(2.2 + 1.2 * aggressiveness),
        "subtype": np.where(happens(-0.6 + 1.1 * aggressiveness), "nodular", flat_subtype),
        "satellitosis": satellitosis,
        "palpable_adenopathy": happens(-3.2 + 2.0 * signal * node_positive),
        "comorbidity": happens((age - 58) / 12),
        "node_positive": node_status,
        "crp_mg_dl": sometimes_unknown(
            np.minimum(np.exp(-0.9 + 0.8 * inflammation + noise(0.6)), 40).round(2), 0.03
        ),
        "il6_pg_ml": sometimes_unknown(
            np.exp(1.3 + 0.6 * inflammation + noise(0.5)).round(1), 0.03
        ),
        "ldh_u_l": sometimes_unknown(
            np.exp(5.27 + 0.12 * inflammation + noise(0.16)).round(), 0.015
        ),
        "glucose_mg_dl": np.exp(4.62 + 0.06 * inflammation + noise(0.16)).round(),
        "alp_u_l": np.exp(4.3 + 0.08 * inflammation + noise(0.25)).round(),
        "calcium_mg_dl": calcium.round(1),
        "albumin_g_dl": (4.3 - 0.12 * inflammation + noise(0.28)).round(1),
        "vitamin_d_ng_ml": sometimes_unknown(
            np.exp(3.15 - 0.15 * inflammation + noise(0.33)).round(1), 0.19
        ),
        "background": np.where(happens(0.5), "urban", "rural"),
        "general_anesthesia": general_anesthesia,
        "alternative_anesthesia": ~general_anesthesia,
        "primary_closure": closure == 0,
        "local_flap": closure == 1,
        "locoregional_flap": closure == 2,
        "graft": closure == 3,
        "lymphoscintigraphy": happens(2.0),
        "nodal_basin": np.select(
            [site == "trunk", site == "limbs"], ["axillary", limb_basin], "cervical"
        ),
        "ionized_calcium_mg_dl": (calcium / 2 + noise(0.15)).round(2),
        "hospital_days": 1 + rng.poisson(2 + closure),
        "stage": np.where(np.isnan(node_status), np.nan, stage.astype(object)),
        "diagnosis_year": rng.integers(2021, 2026, patients),
    }
    return Registry(
        patient_frame(columns), "Synthetic example registry", synthetic=True, sentinel_cohort=True
    )
