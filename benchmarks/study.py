"""The registry study and scoring, beside the same permutation test as a scikit-learn loop."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.timing import Case, command
from dermdesk.example.registry import synthetic_registry
from dermdesk.progress import Progress
from dermdesk.registry.cohort import Cohort
from dermdesk.registry.crossfit import hai_permutation_test
from dermdesk.registry.plan import Plan
from dermdesk.registry.reading.clean import clean_csv
from dermdesk.registry.registry import one_patient
from dermdesk.registry.scoring import Scorer
from dermdesk.registry.study.run import StudyRun

_BASELINE_PERMUTATIONS = 5
_LOOP = f"scikit-learn permutation loop, {_BASELINE_PERMUTATIONS} of 1,000 run and scaled up"


def scikit_learn_auc(values: np.ndarray, outcome: np.ndarray, tolerance: float = 1e-4) -> float:
    """HAI's leave-one-out AUC the usual way, with everything refitted in each fold."""
    held_out = np.zeros(len(outcome))
    for train, test in LeaveOneOut().split(values):
        index = make_pipeline(
            SimpleImputer(strategy="median"), StandardScaler(), LogisticRegression(tol=tolerance)
        )
        hai = index.fit(values[train], outcome[train]).decision_function(values)[:, None]
        hai = (hai - hai[train].mean()) / hai[train].std()
        model = LogisticRegression(tol=tolerance).fit(hai[train], outcome[train])
        held_out[test] = model.predict_proba(hai[test])[:, 1]
    return float(roc_auc_score(outcome, held_out))


def cases(folder: Path) -> Iterator[Case]:
    plan, small = Plan(), synthetic_registry(73)
    cohort, rng = Cohort.of(small.frame).for_fitting(), np.random.default_rng(0)

    def loop() -> None:
        for _ in range(_BASELINE_PERMUTATIONS):
            scikit_learn_auc(cohort.histology.values, rng.permutation(cohort.outcome))

    beside_loop = partial(
        Case,
        baseline=loop,
        baseline_name=_LOOP,
        baseline_scale=plan.permutations / _BASELINE_PERMUTATIONS,
        repeats=1,
    )

    def whole(patients: int) -> Callable[[], object]:
        path = folder / "registry.csv"
        path.write_bytes(clean_csv(synthetic_registry(patients)))
        outputs = "--pdf", folder / "study.pdf", "--xlsx", folder / "study.xlsx"
        return command("registry", "study", path, "--json", *outputs)

    yield beside_loop(
        "Permutation test",
        "73 patients",
        lambda: hai_permutation_test(cohort, plan, lambda _: None),
    )
    yield Case(
        "Indices, cross-validation, bootstrap and permutation",
        "73 patients",
        lambda: StudyRun(small, plan, Progress(), lambda _: None).validate_indices(),
        target=5,
        repeats=1,
    )
    yield beside_loop("registry study", "73 patients", whole(73), target=30)
    for patients, target in (5000, 120), (100_000, 600):
        yield Case(
            "registry study", f"{patients:,} patients", whole(patients), target=target, repeats=1
        )

    large = synthetic_registry(100_000)
    scorer, own = Scorer(large), replace(large, frame=large.frame.head(1))
    new = one_patient(large.values_of(own.frame["id"][0]) | {"id": "new"}, synthetic=True)
    for name, patient in ("a new patient", new), ("a patient without their own row", own):
        yield Case(f"Score {name}", "100,000 patients", partial(scorer.score, patient), target=0.2)
