"""One lesion's photos through a model."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from dermdesk.checklist.criteria import CRITERION_KEYS, label_name
from dermdesk.errors import InputError
from dermdesk.imaging.photo import Photo
from dermdesk.imaging.preprocess import Framing, frame
from dermdesk.imaging.quality import pixel_fault
from dermdesk.inference.assessment import percent
from dermdesk.inference.bundle import READOUT, open_bundle
from dermdesk.inference.device import answer_error, choose_engine
from dermdesk.inference.diagnoses import estimates
from dermdesk.inference.engine import Encoded, Pixels
from dermdesk.inference.evidence import heat_maps, lesion_mask, partly_unread
from dermdesk.inference.prediction import Analysis, Evidence, Prediction
from dermdesk.inference.readout import Readout
from dermdesk.locations import MODELS

_FAULTS = {
    "not_skin": "does not appear to show skin",
    "close_up": "looks like an ordinary close-up, not a view through a dermoscope",
    "no_lesion": "shows no lesion that the model can find",
    "unfamiliar": "is unlike the dermoscopic photos that the model knows",
    "dermoscopic": "looks like a view through a dermoscope",
}


class Analyzer:
    """The shipped model, or the bundle in `models`. It may be used from several threads."""

    def __init__(self, models: Path | None = None, *, quantised: bool = True) -> None:
        self.bundle = open_bundle(models or MODELS)
        self._manifest = manifest = self.bundle.manifest
        if manifest.trial and models is None:
            raise InputError(
                f"The model in {MODELS} is a trial and is not fully trained. "
                "Put the shipped model back, or name the trial with --models."
            )
        self.readout = Readout.load(self.bundle.folder / READOUT)
        choice = choose_engine(self.bundle, self.readout, quantised)
        self.engine, self.precision = choice.engine, choice.precision
        self.model, self.device, self.device_note = manifest.identity, choice.device, choice.note

    def self_test(self) -> str:
        error = answer_error(self.engine, self._manifest.size, self.readout.known_answer)
        figures = f"error {error:.4f}, limit {self.readout.tolerance:.4f}"
        if not error <= self.readout.tolerance:
            raise InputError(f"The model fails its self-test on this computer ({figures}).")
        return f"passed with the {self.precision} graph ({figures})"

    def analyze(self, dermoscopic: Photo, clinical: Photo | None = None) -> Analysis:
        blank = Prediction(self.model, self.device, checklist=self._manifest.checklist)
        framing, pixels, fault = self._prepare(dermoscopic)
        if fault:
            return _refusal(blank, fault)
        close_up = clinical_fault = None
        if clinical and self.engine.paired:
            _, close_up, clinical_fault = self._prepare(clinical)
            patients = {
                photo.patient_id.casefold() for photo in (dermoscopic, clinical) if photo.patient_id
            }
            if len(patients) > 1:
                clinical_fault = "is a DICOM file of another patient"
        first, second = self.engine.encode(pixels, None if clinical_fault else close_up)

        gate, swapped = self.readout.gate, False
        kind = gate.kind(first.summaries)
        if second and close_up is not None:
            summaries = second.summaries
            if not self.engine.shares_encoder:
                summaries = self.engine.summarise(close_up)[None]
            swapped = kind == "close_up" and gate.kind(summaries) is None
            clinical_fault = _FAULTS.get(gate.clinical_kind(summaries) or "")
            if np.array_equal(pixels, close_up):
                clinical_fault = "is the dermoscopic photo again"
        if kind:
            return _refusal(replace(blank, swapped=swapped), _FAULTS[kind])
        if clinical and not self.engine.paired:
            blank = replace(blank, warnings=("This model does not use the clinical photo.",))
        if clinical_fault:
            warning = f"The clinical photo was not used: it {clinical_fault}."
            blank, second = replace(blank, warnings=(warning,)), None
        return self._score(blank, first, second, framing)

    def _prepare(self, photo: Photo) -> tuple[Framing, Pixels, str | None]:
        framing = frame(photo.image)
        pixels = framing.apply(photo.image, self._manifest.size)
        scale = photo.full_size[0] / photo.image.width
        width, height = (round(length * scale) for length in framing.size)
        return framing, pixels, photo.fault or pixel_fault(pixels, (width, height))

    def _score(
        self, blank: Prediction, first: Encoded, second: Encoded | None, framing: Framing
    ) -> Analysis:
        manifest, readout = self._manifest, self.readout
        outputs, summary = self.engine.read(first, second), first.summaries.mean(axis=0)
        if not all(np.isfinite(values).all() for values in (summary, *outputs.values())):
            return _refusal(blank, "made the model give no valid answer")
        prediction = replace(
            blank, thresholds=manifest.thresholds, partly_unread=partly_unread(outputs)
        )
        labels, classes = {}, None
        if manifest.labels:
            probabilities = readout.label_probabilities(outputs, summary).tolist()
            labels = dict(zip(manifest.labels, probabilities, strict=True))
            prediction = _with_labels(prediction, labels)
        if manifest.classes:
            case_mix = np.array([manifest.case_mix[key] for key in manifest.classes])
            classes = readout.class_probabilities(outputs, summary, case_mix)
            shares = dict(zip(manifest.classes, classes.tolist(), strict=True))
            joined = estimates(shares)
            prediction = replace(
                prediction,
                diagnoses=None if "malignant" in shares else shares,
                melanoma_probability=joined.get("melanoma", prediction.melanoma_probability),
                carcinoma_probability=joined.get("carcinoma"),
                malignant_probability=joined.get("malignant"),
            )
        evidence = Evidence(
            heat_maps(outputs, framing, labels, classes),
            lesion_mask(outputs, framing),
            readout.gate.embed(summary),
        )
        return Analysis(prediction, evidence)


def _with_labels(prediction: Prediction, labels: dict[str, float]) -> Prediction:
    if tuple(labels) != CRITERION_KEYS:
        listed = ", ".join(f"{label_name(key)} {percent(p)}" for key, p in labels.items())
        note = f"This model reports other features than the seven criteria: {listed}."
        return replace(prediction, attributes=labels, warnings=(*prediction.warnings, note))
    checklist = prediction.checklist
    melanoma = checklist.probability(labels, frozenset()) if checklist else None
    return replace(prediction, criteria=labels, melanoma_probability=melanoma)


def _refusal(blank: Prediction, fault: str) -> Analysis:
    reason = f"No score was given: the dermoscopic photo {fault}."
    if blank.swapped:
        reason += " The two photos appear to be swapped."
    return Analysis(replace(blank, unsuitable=reason))
