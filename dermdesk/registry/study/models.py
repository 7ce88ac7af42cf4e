"""The models of the paper's Table 5 and two more, each refitted whole inside every fold."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field

import numpy as np

from dermdesk.registry.cohort import Cohort
from dermdesk.registry.crossfit import Report
from dermdesk.registry.indices import PENALTY, Equation
from dermdesk.registry.plan import FOLDS, Plan
from dermdesk.registry.profile import Profile
from dermdesk.registry.study.features import Fold, fitted_folds
from dermdesk.stats.discrimination import roc_auc
from dermdesk.stats.learners import ENSEMBLES, SINGLE_MODELS, predict_fold
from dermdesk.stats.logistic import fit_ridge
from dermdesk.stats.performance import Performance, compare_models
from dermdesk.stats.resampling import subsample
from dermdesk.stats.stump import best_split

MODEL_NAMES = {
    "hai": "HAI alone",
    "breslow": "Breslow alone",
    "histology": "All histology variables",
    "imdi": "IMDI alone",
    "indices": "HAI + IMDI + BHDS",
    "integrated": "Integrated ridge",
    "elastic_net": "Integrated elastic net",
    "random_forest": "Random forest",
    "extra_trees": "Extra trees",
    "gradient_boosting": "Gradient boosting",
    "adaboost": "AdaBoost",
    "tree": "Shallow tree",
    "svm": "SVM (RBF)",
    "knn": "Nearest neighbours",
    "naive_bayes": "Naive Bayes",
}


@dataclass(frozen=True)
class Comparison:
    performance: dict[str, Performance] = field(default_factory=dict)
    # The mean over repeats, for the models that had repeated k-fold.
    kfold_auc: dict[str, float] = field(default_factory=dict)

    def joined(self, other: Comparison) -> Comparison:
        both = other.performance | self.performance
        ordered = {key: both[key] for key in MODEL_NAMES if key in both}
        return Comparison(ordered, other.kfold_auc | self.kfold_auc)


@dataclass(frozen=True)
class HeldOut:
    """Each patient's values from fits that never saw them."""

    # By model: (repeats, patients).
    probabilities: dict[str, np.ndarray]
    # These two come from the first repeat.
    profile: Profile
    above_rule: np.ndarray


def hold_out(cohort: Cohort, repeats: list[np.ndarray], report: Report) -> HeldOut:
    """The ridge models, which are quick enough to run on every patient."""
    probabilities: dict[str, np.ndarray] = {}
    first, done = np.zeros((5, len(cohort))), 0
    for fold in fitted_folds(cohort, repeats):
        for key, probability in _ridge_models(fold).items():
            if key not in probabilities:
                probabilities[key] = np.zeros((len(repeats), len(cohort)))
            probabilities[key][fold.repeat, fold.rows] = probability
        if fold.repeat == 0:
            own, cut = (
                fold.held_out_profile,
                best_split(fold.training_profile.hai, fold.training.outcome),
            )
            first[:, fold.rows] = own.hai, own.imdi, own.bhds, own.phenotype, own.hai > cut
        done += len(fold.rows)
        report(done / (len(repeats) * len(cohort)))
    return HeldOut(probabilities, Profile(*first[:4]), first[4] == 1)


def compare_ridge_models(
    cohort: Cohort, held_out: HeldOut, plan: Plan, report: Report
) -> Comparison:
    k_fold = held_out
    if plan.leaves_one_out(len(cohort)):
        k_fold = hold_out(cohort, plan.k_fold(cohort.outcome), report)
    return _compare(cohort.outcome, held_out.probabilities, k_fold.probabilities, plan)


class LearnerRun:
    """The scikit-learn models' folds, working in a pool while the study does other things."""

    def __init__(self, cohort: Cohort, plan: Plan, pool: Executor) -> None:
        self._plan, self._pool = plan, pool
        self._rows = subsample(cohort.outcome, plan.most_resampled, plan.rng("learners"))
        self._cohort = cohort = cohort.take(self._rows)
        self._jobs: list[tuple[Future, np.ndarray, int, np.ndarray]] = []
        self._main = self._k_fold = self._submit(
            ENSEMBLES + SINGLE_MODELS, plan.folds(cohort.outcome)
        )
        if plan.leaves_one_out(len(cohort)):
            self._k_fold = self._submit(SINGLE_MODELS, plan.k_fold(cohort.outcome))

    def compare(self, held_out: HeldOut, report: Report) -> Comparison:
        for done, (job, table, repeat, rows) in enumerate(self._jobs):
            report(done / len(self._jobs))
            table[:, repeat, rows] = job.result()
        hai = {"hai": held_out.probabilities["hai"][:, self._rows]}
        return _compare(self._cohort.outcome, hai | self._main, self._k_fold, self._plan)

    def _submit(self, names: Sequence[str], repeats: list[np.ndarray]) -> dict[str, np.ndarray]:
        table = np.zeros((len(names), len(repeats), len(self._cohort)))
        settings = self._plan.trees, self._plan.learner_seed
        for fold in fitted_folds(self._cohort, repeats):
            data = fold.training_x, fold.training.outcome, fold.held_out_x
            job = self._pool.submit(predict_fold, names, *data, *settings)
            self._jobs.append((job, table, fold.repeat, fold.rows))
        return dict(zip(names, table, strict=True))


def validation_name(patients: int, plan: Plan) -> str:
    if plan.leaves_one_out(patients):
        return "leave-one-out cross-validation"
    return f"stratified {FOLDS}-fold cross-validation, repeated {plan.repeats} times"


def _ridge_models(fold: Fold) -> dict[str, np.ndarray]:
    training, patients, y = fold.training, fold.held_out, fold.training.outcome
    hai, imdi = fold.indices.hai.equation, fold.indices.imdi

    def on_features(count: int | None) -> np.ndarray:
        model = fit_ridge(fold.training_x[:, :count], y, PENALTY)
        return model.probability(fold.held_out_x[:, :count])

    found = {
        "hai": hai.refitted_as_one(training.histology, y).probability(patients.histology),
        "breslow": Equation.fit(training.histology.only(["breslow_mm"]), y).probability(
            patients.histology
        ),
        "histology": hai.probability(patients.histology),
    }
    if imdi:
        found["imdi"] = imdi.equation.refitted_as_one(training.blood, y).probability(patients.blood)
        found["indices"] = on_features(3)
    return found | {"integrated": on_features(None)}


def _compare(
    outcome: np.ndarray,
    main: Mapping[str, np.ndarray],
    k_fold: Mapping[str, np.ndarray],
    plan: Plan,
) -> Comparison:
    averaged = {key: repeats.mean(0) for key, repeats in main.items()}
    rng = plan.rng("intervals")
    return Comparison(
        compare_models(outcome, averaged, "hai", float(outcome.mean()), plan.bootstraps, rng),
        {
            key: float(np.mean([roc_auc(outcome, repeat).value for repeat in repeats]))
            for key, repeats in k_fold.items()
        },
    )
