"""How each model has done against this clinic's own pathology results."""

from collections import defaultdict
from dataclasses import dataclass

from dermdesk.inference.assessment import assess
from dermdesk.inference.diagnoses import CARCINOMAS, MALIGNANT
from dermdesk.inference.prediction import ModelIdentity, Prediction
from dermdesk.stats.discrimination import roc_auc
from dermdesk.stats.estimate import Estimate, wilson
from dermdesk.workspace.records import Lesion
from dermdesk.workspace.workspace import Workspace

CAVEAT = (
    "Only lesions with histology count, so the benign ones here are those that looked worrying, "
    "and a melanoma that was never excised is missing. A model that was retrained on these cases "
    "looks better on them than it is."
)
# With fewer in either class, an AUC's interval is not to be trusted.
_FEWEST_FOR_AUC = 5


@dataclass(frozen=True)
class Tally:
    label: str
    right: int
    total: int

    @property
    def share(self) -> Estimate | None:
        return wilson(self.right, self.total) if self.total else None


@dataclass(frozen=True)
class TrackRecord:
    """The model's own headline, without the clinician's answers."""

    model: ModelIdentity
    lesions: int
    # Photos that it refused to score. They are in no tally.
    refused: int
    tallies: tuple[Tally, ...]
    melanoma_auc: Estimate | None
    # Malignant, yet below the threshold.
    missed: tuple[Lesion, ...]


def track_records(workspace: Workspace) -> list[TrackRecord]:
    """One for each model that analysed a lesion with histology, from the stored analyses."""
    by_model: dict[str, list[tuple[Lesion, str, Prediction]]] = defaultdict(list)
    for lesion, visit in workspace.lesions.confirmed():
        if lesion.pathology and lesion.pathology.confirmed_by == "histology":
            firsts = {a.prediction.model.sha256: a.prediction for a in reversed(visit.analyses)}
            for model, prediction in firsts.items():
                by_model[model].append((lesion, lesion.pathology.diagnosis, prediction))
    return [_record(cases) for cases in by_model.values()]


def _record(cases: list[tuple[Lesion, str, Prediction]]) -> TrackRecord:
    verdicts = [(lesion, diagnosis, assess(p).suspicious) for lesion, diagnosis, p in cases]

    def tally(label: str, diagnoses: tuple[str, ...], wanted: bool) -> Tally:
        flags = [flag for _, d, flag in verdicts if d in diagnoses and flag is not None]
        return Tally(label, flags.count(wanted), len(flags))

    scored = [
        (d, p.melanoma_probability) for _, d, p in cases if p.melanoma_probability is not None
    ]
    melanoma = [diagnosis == "mel" for diagnosis, _ in scored]
    enough = min(melanoma.count(True), melanoma.count(False)) >= _FEWEST_FOR_AUC
    return TrackRecord(
        model=cases[0][2].model,
        lesions=len(cases),
        refused=sum(flag is None for *_, flag in verdicts),
        tallies=(
            tally("Melanomas flagged", ("mel",), True),
            tally("Carcinomas and actinic keratoses flagged", CARCINOMAS, True),
            # "other" may be malignant or not.
            tally("Benign lesions left unflagged", ("nv", "bkl", "df", "vasc"), False),
        ),
        melanoma_auc=roc_auc(melanoma, [score for _, score in scored]) if enough else None,
        missed=tuple(lesion for lesion, d, flag in verdicts if d in MALIGNANT and flag is False),
    )
