"""Run the whole study, step by step."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from dermdesk.progress import Progress
from dermdesk.registry.cohort import Cohort
from dermdesk.registry.crossfit import Report
from dermdesk.registry.indices import Equation
from dermdesk.registry.nodal_risk import NodalModel, conformal_labels
from dermdesk.registry.plan import Plan
from dermdesk.registry.profile import Profile, RegistryIndices
from dermdesk.registry.registry import Registry
from dermdesk.registry.similar import Neighbourhood, compared_values
from dermdesk.registry.study import index_results
from dermdesk.registry.study.association import odds_ratios
from dermdesk.registry.study.bootstrap import bootstrap
from dermdesk.registry.study.explanation import explain, mcrs
from dermdesk.registry.study.features import Features
from dermdesk.registry.study.models import HeldOut, LearnerRun, compare_ridge_models, hold_out
from dermdesk.registry.study.network import spearman_network
from dermdesk.registry.study.opening import open_study
from dermdesk.registry.study.permutations import permute
from dermdesk.registry.study.phenomap import FEWEST_PATIENTS, phenomap
from dermdesk.registry.study.result import Optimism, Study
from dermdesk.registry.study.retrieval import retrieval
from dermdesk.registry.study.saved import SavedEquation, SavedIndex, SavedStudy
from dermdesk.registry.study.sensitivity import reruns
from dermdesk.registry.study.years import year_span
from dermdesk.stats.conformal import held_out_sets
from dermdesk.stats.discrimination import roc_auc
from dermdesk.stats.learners import fitting_pool


def run_study(
    registry: Registry,
    plan: Plan | None = None,
    progress: Progress | None = None,
    publish: Callable[[Study], object] = lambda _: None,
) -> Study:
    """`publish` is given the study so far after each step."""
    run = StudyRun(registry, plan or Plan(), progress or Progress(), publish)
    if not run.study.hai_fitted:
        run.find_structure()
        return run.study
    held_out = run.validate_indices()
    with fitting_pool(run.plan.workers) as pool:
        learners = LearnerRun(run.fitted.training, run.plan, pool)
        run.check_sensitivity()
        run.find_structure()
        others = learners.compare(held_out, run.step(0.55, 1, "Forests, boosting and other models"))
    return replace(run.study, models=run.study.models.joined(others))


class StudyRun:
    def __init__(
        self, registry: Registry, plan: Plan, progress: Progress, publish: Callable[[Study], object]
    ) -> None:
        self.plan, self._registry, self._progress, self._publish = plan, registry, progress, publish
        self.step(0, 0, "Describing the cohort")
        self._everyone = everyone = Cohort.of(registry.frame)
        self.fitted = RegistryIndices.fit(everyone)
        self._rows, indices = everyone.analysable, self.fitted.indices
        self._profile = Profile(*np.full((4, len(everyone)), np.nan))
        if indices:
            self._profile = indices.profile(everyone, members=True)
        self.study = open_study(registry, everyone, self.fitted, self._profile, plan)
        publish(self.study)

    def step(self, start: float, end: float, message: str) -> Report:
        self._progress.report(start, message)
        return lambda done: self._progress.report(start + done * (end - start), message)

    def validate_indices(self) -> HeldOut:
        """Cross-validation, permutations and bootstrap: all that the summary rests on."""
        cohort, plan, outcome = self.fitted.training, self.plan, self.fitted.training.outcome
        held_out = hold_out(cohort, plan.folds(outcome), self.step(0.01, 0.05, "Cross-validating"))
        models = compare_ridge_models(
            cohort, held_out, plan, self.step(0.05, 0.08, "Comparing models")
        )
        nmps = held_out.probabilities["hai"].mean(0)
        sets = held_out_sets(outcome, nmps)
        self._add(models=models, conformal=index_results.Conformal.of(outcome, sets))

        tests = permute(cohort, plan, self.step(0.08, 0.28, "Permuting the nodal status"))
        self.step(0.28, 0.3, "Odds ratios")
        apparent = self._profile.take(self._rows)
        features, cross_fitted = (
            Features.of(apparent, cohort),
            Features.of(held_out.profile, cohort),
        )
        everyone = replace(
            self._everyone,
            blood=cohort.blood,
            clinical=self._everyone.clinical.only(cohort.clinical.keys),
        )
        invasive = self.study.scores["t_category"].to_numpy()[self._rows] != "Tis"
        analysed = pd.DataFrame(
            {
                "held_out_hai": held_out.profile.hai,
                "nmps": np.where(invasive, 100 * nmps, np.nan),
                "conformal_set": pd.Series(_set_names(sets), self._rows).where(invasive),
            },
            index=self._rows,
        )
        combined = mcrs(features, outcome, Features.of(self._profile, everyone))
        separation = index_results.index_separations(held_out.profile, apparent, outcome, tests)
        self._add(
            permutations=tests,
            odds_ratios=odds_ratios(cross_fitted, features, outcome, tests.adjusted_p),
            separation=separation + self.study.separation,
            phenotypes=index_results.phenotype_rates(held_out.profile, apparent, outcome),
            scores=self.study.scores.assign(mcrs=combined).join(analysed),
        )

        resampled = bootstrap(cohort, plan, self.step(0.3, 0.42, "Bootstrap samples"))
        auc = roc_auc(outcome, apparent.hai).value
        rule = index_results.one_split_rule(
            apparent.hai, outcome, held_out.above_rule, resampled.splits
        )
        self._add(
            coefficients=index_results.components(self.fitted, resampled),
            optimism=Optimism(auc - float(resampled.auc_optimism.mean()), auc, resampled.patients),
            rule=rule,
            explanation=explain(cohort, features, cross_fitted, resampled.mean_abs_shap, plan),
            fitted=self._saved(rule.threshold.value, tests.hai.p),
        )
        return held_out

    def check_sensitivity(self) -> None:
        report = self.step(0.42, 0.46, "Sensitivity analyses")
        self._add(sensitivity=reruns(self._registry, self.fitted.training, self.plan, report))

    def find_structure(self) -> None:
        near, outcome = (
            Neighbourhood.of(compared_values(self._registry.frame)),
            self._everyone.outcome,
        )
        clusters = phenomap(
            near, outcome, self._profile, self.plan, self.step(0.46, 0.5, "Clustering")
        )
        self.step(0.5, 0.52, "Correlation network")
        network = spearman_network(self._everyone, self._profile)
        self.step(0.52, 0.55, "Similar patients")
        similar = retrieval(near, outcome, self.plan)
        scores, warnings = self.study.scores, list(self.study.warnings)
        if clusters:
            scores = scores.join(pd.Series(clusters.labels + 1, clusters.rows, name="cluster"))
        else:
            warnings.append(
                f"No clusters: they need {FEWEST_PATIENTS} well-described patients who differ."
            )
        if not network:
            warnings.append(
                "No network: it needs two variables that vary, each known in 10 patients."
            )
        if similar:
            scores = scores.assign(remoteness=similar.remoteness, outlier=similar.is_outlier)
        else:
            warnings.append("No search for similar patients: it needs four well-described ones.")
        self._add(
            phenomap=clusters,
            network=network,
            retrieval=similar,
            scores=scores,
            warnings=tuple(warnings),
        )

    def _add(self, **parts: Any) -> None:
        self.study = replace(self.study, **parts)
        self._publish(self.study)

    def _saved(self, rule_threshold: float, permutation_p: float) -> SavedStudy:
        cohort, indices, study = self.fitted.training, self.fitted.indices, self.study
        assert indices
        nodal = NodalModel.fit(indices.hai.equation, cohort, self.plan)
        thickness = Equation.fit(cohort.histology.only(["breslow_mm"]), cohort.outcome)
        models: dict[Any, Equation] = {"hai": nodal.equation, "breslow": thickness}
        if indices.imdi:
            models["imdi"] = indices.imdi.equation.refitted_as_one(cohort.blood, cohort.outcome)
        return SavedStudy(
            registry=study.registry,
            synthetic=study.synthetic,
            patients=study.patients,
            events=study.events,
            years=year_span(self._registry.frame.iloc[self._rows]),
            held_out_auc=study.models.performance["hai"].auc.value,
            permutation_p=permutation_p,
            hai=SavedIndex.of_index(indices.hai),
            imdi=SavedIndex.of_index(indices.imdi) if indices.imdi else None,
            models={key: SavedEquation.of(equation) for key, equation in models.items()},
            rule_threshold=rule_threshold,
            conformal_negative_up_to=nodal.limits.negative_up_to,
            conformal_positive_from=nodal.limits.positive_from,
        )


def _set_names(sets: np.ndarray) -> list[str]:
    return [" or ".join(conformal_labels(holds)) for holds in sets.tolist()]
