"""The study before any resampling: the cohort, each patient's indices, and what is lacking."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from dermdesk.registry.cohort import BLOOD, HISTOLOGY, Cohort, labels
from dermdesk.registry.plan import Plan
from dermdesk.registry.profile import PHENOTYPES, Profile, RegistryIndices
from dermdesk.registry.registry import Registry
from dermdesk.registry.staging import t_category
from dermdesk.registry.study.description import describe_cohort
from dermdesk.registry.study.index_results import phenotype_rates, separation
from dermdesk.registry.study.result import Study


def open_study(
    registry: Registry, everyone: Cohort, fitted: RegistryIndices, profile: Profile, plan: Plan
) -> Study:
    frame, indices, outcome = registry.frame, fitted.indices, everyone.outcome
    pathology = (
        frame[key].tolist() for key in ("breslow_mm", "ulceration", "clark_level", "subtype")
    )
    printed = fitted.printed.score(everyone.histology) if fitted.printed else profile.hai
    scores = pd.DataFrame(
        {
            "id": frame["id"],
            "node_positive": outcome,
            "t_category": [t_category(*row).name for row in zip(*pathology, strict=True)],
            "hai": profile.hai,
            "printed_hai": printed,
            "imdi": profile.imdi,
            "bhds": profile.bhds,
            "phenotype": pd.Series(profile.phenotype).map(
                {i: p.label for i, p in enumerate(PHENOTYPES)}
            ),
        }
    )
    both = {"hai": indices.hai, "imdi": indices.imdi} if indices else {}
    is_fitted, judged = not fitted.why_not_fitted, bool(indices and len(fitted.training))
    return Study(
        registry=registry.name,
        synthetic=registry.synthetic,
        registry_patients=len(registry),
        patients=len(fitted.training),
        events=int(fitted.training.outcome.sum()),
        plan=plan,
        import_notes=registry.notes,
        warnings=tuple(_lacking(everyone, fitted)),
        hai_fitted=is_fitted,
        hai_components=indices.hai.equation.keys if indices else (),
        imdi_components=indices.imdi.equation.keys if indices and indices.imdi else (),
        medians={key: float(index.median[0]) for key, index in both.items() if index},
        scores=scores,
        cohort=describe_cohort(registry),
        separation=(separation("Printed HAI", printed, outcome),) if judged else (),
        phenotypes=phenotype_rates(None, profile, outcome) if judged and not is_fitted else (),
    )


def _lacking(everyone: Cohort, fitted: RegistryIndices) -> Iterator[str]:
    indices = fitted.indices
    if fitted.why_not_fitted:
        yield (
            "No fitted index, model, odds ratio, rule, SHAP value or conformal set: "
            f"{fitted.why_not_fitted}."
        )
    if not indices:
        yield "No HAI at all: the registry needs Breslow thicknesses, and histology that varies."
    if fitted.why_no_imdi and fitted.why_no_imdi != fitted.why_not_fitted:
        yield (
            "No IMDI, BHDS or four-way phenotype, and no model that needs them: "
            f"{fitted.why_no_imdi}."
        )
    for name, index, keys in (
        (("HAI", indices.hai, HISTOLOGY), ("IMDI", indices.imdi, BLOOD)) if indices else ()
    ):
        if index and (unused := [key for key in keys if key not in index.equation.keys]):
            yield (
                f"{name} leaves out what is absent, rarely recorded or constant: {labels(unused)}."
            )
        if index and (contrary := index.equation.against_biology()):
            yield (
                f"In {name}, the fitted sign contradicts biology, perhaps by chance: "
                f"{labels(contrary)}."
            )
    if no_thickness := int((~everyone.histology.known).sum()):
        yield f"Patients with no Breslow thickness, and so no HAI: {no_thickness:,}."
    if no_status := int(np.isnan(everyone.outcome).sum()):
        yield f"Patients with no nodal status, which is never imputed: {no_status:,}."
