"""Methods text that a paper could use, from what this study really did."""

from collections.abc import Iterator

from dermdesk import __version__
from dermdesk.registry.cohort import labels
from dermdesk.registry.indices import PENALTY
from dermdesk.registry.plan import FOLDS
from dermdesk.registry.similar import BRESLOW_WEIGHT, LANDMARKS
from dermdesk.registry.study.models import validation_name
from dermdesk.registry.study.result import Study
from dermdesk.reports.study.section import Block, Passage


def methods(study: Study) -> Iterator[Block]:
    yield Passage("Patients and variables", [_patients(study)])
    if study.hai_fitted:
        yield Passage("Indices", [_indices(study)])
        yield Passage("Models and validation", list(_validation(study)))
    elif study.hai_components:
        yield Passage(
            "Index",
            [
                "HAI was the published linear equation on these components: "
                f"{labels(study.hai_components)}. Unknown components other than thickness took the "
                "registry's median or mode, and the result was scaled from 0 to 100 on the "
                "registry. It ranks patients and is no probability."
            ],
        )
    yield Passage("Structure", [_STRUCTURE])
    if subsamples := list(_subsamples(study)):
        yield Passage("Subsampling", subsamples)
    if study.import_notes:
        yield Passage("Reading of the spreadsheet", study.import_notes)
    yield Passage(
        "Software",
        [
            f"DermDesk {__version__}, random seed {study.plan.seed}. The analyses follow “Melanoma "
            "Intelligence: Explainable AI Reveals Histopathologic Aggressiveness as the Dominant "
            "Axis of Lymph-Node Metastasis”, with the departures that DermDesk's manual lists."
        ],
    )


def _patients(study: Study) -> str:
    return (
        f"The registry held {study.registry_patients:,} patients. The outcome was regional nodal "
        f"metastasis on pathology. Models used the {study.patients:,} patients with a nodal status "
        f"and a Breslow thickness ({study.events:,} node-positive); neither was imputed, and stage "
        "was only described. Groups were compared by Mann–Whitney and Fisher's exact tests, with "
        "Woolf intervals for odds ratios and no correction for multiple testing. Where it was not "
        "given, corrected calcium was total calcium + 0.8 × (4.0 − albumin). A value below a "
        "reporting limit was set to half of the limit, and one above to the limit. Thickness, "
        "mitoses, CRP, IL-6 and LDH entered as log(1 + value)."
    )


def _indices(study: Study) -> str:
    text = (
        "The Histopathologic Aggressiveness Index (HAI) was the linear predictor of a ridge "
        f"logistic regression (penalty fixed at {PENALTY:g}, standardised inputs, median or mode "
        f"for unknown values), scaled from 0 to 100, on: {labels(study.hai_components)}. "
    )
    if study.imdi_components:
        text += (
            "The Inflammatory–Metabolic Dysregulation Index (IMDI) was made in the same way on: "
            f"{labels(study.imdi_components)}. The discordance score (BHDS) was |rank(HAI) − "
            "rank(IMDI)| / (n − 1). "
        )
    return text + (
        "Phenotypes split each index at its median. NMPS was 100 times the held-out probability of "
        "the HAI-only model, and MCRS the integrated Firth model's linear predictor scaled "
        "from 0 to 100."
    )


def _validation(study: Study) -> Iterator[str]:
    plan = study.plan
    left_out = plan.leaves_one_out(study.patients)
    beside = (
        f"As pooled leave-one-out AUC is biased downwards, the mean AUC of {plan.repeats} repeats "
        f"of stratified {FOLDS}-fold cross-validation is given beside it, except for the tree "
        "ensembles."
        if left_out
        else "Each patient's held-out predictions were averaged over the repeats."
    )
    yield (
        f"Models were judged by {validation_name(study.patients, plan)}, with imputation, scaling "
        f"and the indices refitted in every fold. {beside} Integrated models used the indices and, "
        "where recorded, age, palpable adenopathy, site and comorbidity. No setting was tuned. "
        f"Ensembles had {plan.trees} trees: of depth 3 with leaves of 5 in the forests, of depth 2 "
        "with a rate of 0.05 in gradient boosting, and stumps with a rate of 0.5 in AdaBoost. The "
        "elastic net mixed its penalties equally, the shallow tree had depth 2, the SVM was "
        "Platt-scaled, and 7 neighbours voted."
    )
    yield (
        "AUCs have DeLong intervals and tests, and proportions Wilson intervals. PR-AUC is average "
        f"precision, with intervals from {plan.bootstraps:,} resamples of the held-out "
        "predictions. The Brier score, continuous NRI and IDI have normal intervals. These all "
        "treat the held-out predictions as fixed, and so are somewhat narrow. Calibration was "
        "assessed by intercept, slope and the integrated calibration index (ICI, on a three-knot "
        "restricted cubic spline). Threshold metrics used the cohort's prevalence as the "
        "threshold. Conformal sets at 90% were calibrated for each class on the other patients' "
        "held-out predictions."
    )
    scheme = (
        "the whole cross-validation"
        if left_out
        else "one repeat of the cross-validation, permuting within its folds"
    )
    yield (
        f"Every p-value for an index comes from {plan.permutations:,} permutations of the nodal "
        f"status, each rerunning {scheme}. The primary test was of HAI's held-out AUC, one-sided "
        "at 0.05; IMDI's was judged at 0.01. Adjusted odds ratios came from Firth's regression on "
        f"the cross-fitted indices, with profile-likelihood intervals. {plan.bootstraps:,} "
        "stratified bootstrap samples, each refitting the indices, gave the optimism of the AUC, "
        "the stability of the one-split (Gini) rule, and the ranks of the integrated Firth model's "
        "exact SHAP values. The explanation stability index (ESI) was the mean Jaccard overlap of "
        "the samples' top three variables."
    )


_STRUCTURE = (
    "Patients were compared by Gower distance on their raw pathology, clinical and blood "
    f"variables, with Breslow thickness weighted {BRESLOW_WEIGHT} to every other variable's 1, and "
    "never on an index or the outcome. Two to five clusters were formed by Ward's method, PAM and "
    "k-prototypes; the best silhouette was retained, its stability measured by bootstrap Jaccard "
    "overlap, and the map drawn by principal coordinates. Outliers lay above the 90th percentile "
    "of mean distance to the registry. The network links variables with a pairwise Spearman |ρ| "
    "above 0.30; betweenness takes 1/|ρ| as a link's length."
)


def _subsamples(study: Study) -> Iterator[str]:
    if study.permutations and (used := study.permutations.hai.patients) < study.patients:
        yield (
            "The permutations, the bootstrap refits, forest importance and the models from the "
            f"elastic net onwards each used a stratified random subsample of {used:,} of the "
            f"{study.patients:,} patients. Their p-values are larger, and their intervals wider, "
            "than everyone's would be."
        )
    if (clusters := study.phenomap) and clusters.patients < clusters.eligible:
        yield (
            f"Clusters were formed on a random {clusters.patients:,} of {clusters.eligible:,} "
            "patients."
        )
    if similar := study.retrieval:
        if similar.eligible > study.plan.most_resampled:
            yield (
                f"Retrieval was judged among a random {similar.patients:,} of "
                f"{similar.eligible:,} patients."
            )
        if study.registry_patients > LANDMARKS:
            yield (
                f"Mean distances were taken to at most {LANDMARKS} patients spread evenly over "
                "the registry."
            )
