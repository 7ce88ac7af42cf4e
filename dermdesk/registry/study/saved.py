"""A fitted study as a file: equations and thresholds, and no patient's row."""

from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from dermdesk.errors import InputError
from dermdesk.registry.cohort import BLOOD, HISTOLOGY
from dermdesk.registry.indices import Equation, Index
from dermdesk.stats.logistic import LinearModel
from dermdesk.stats.standardise import Standardiser

FORMAT = "dermdesk-study"
VERSION = 1
_LARGEST_FILE = 1_000_000

Share = Annotated[float, Field(ge=0, le=1)]
Moderate = Annotated[float, Field(ge=-1e12, le=1e12)]


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class SavedTerm(_Record):
    """Adds coefficient × (value − mean) / sd. Skewed variables are log(1 + value) throughout."""

    variable: str
    if_unknown: Moderate
    mean: Moderate
    sd: Annotated[float, Field(ge=1e-9)]
    coefficient: Moderate


class SavedEquation(_Record):
    intercept: Moderate
    terms: Annotated[tuple[SavedTerm, ...], Field(min_length=1)]

    @classmethod
    def of(cls, equation: Equation) -> Self:
        scaling, model = equation.standardiser, equation.model
        rows = zip(
            equation.keys,
            scaling.fill,
            scaling.centre,
            scaling.spread,
            model.coefficients,
            strict=True,
        )
        terms = (
            SavedTerm.model_validate(dict(zip(SavedTerm.model_fields, row, strict=True)))
            for row in rows
        )
        return cls(intercept=float(model.intercept), terms=tuple(terms))

    @property
    def equation(self) -> Equation:
        fill, centre, spread, slopes = np.array(
            [(term.if_unknown, term.mean, term.sd, term.coefficient) for term in self.terms]
        ).T
        keys = tuple(term.variable for term in self.terms)
        return Equation(
            keys, Standardiser(fill, centre, spread), LinearModel(np.r_[self.intercept, slopes])
        )


class SavedIndex(SavedEquation):
    """The index is 100 × (log-odds − floor) / span."""

    floor: Moderate
    span: Annotated[float, Field(ge=1e-9)]
    median: float

    @classmethod
    def of_index(cls, index: Index) -> Self:
        scale = {"floor": index.floor[0], "span": index.span[0], "median": index.median[0]}
        return cls(**SavedEquation.of(index.equation).model_dump(), **scale)


class _Header(BaseModel):
    format: Literal["dermdesk-study"]
    version: Annotated[int, Field(ge=1)]


class SavedStudy(_Record):
    format: str = FORMAT
    version: int = VERSION
    registry: str
    synthetic: bool
    patients: Annotated[int, Field(gt=0)]
    events: Annotated[int, Field(gt=0)]
    # The first and last year of diagnosis, where the registry gave any.
    years: tuple[int, int] | None
    held_out_auc: Share
    permutation_p: Share
    hai: SavedIndex
    imdi: SavedIndex | None
    # Log-odds of nodal metastasis: "hai", "breslow" and, with blood values, "imdi".
    models: dict[Literal["hai", "breslow", "imdi"], SavedEquation]
    rule_threshold: float
    conformal_negative_up_to: Share
    conformal_positive_from: Share

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not {"hai", "breslow"} <= set(self.models):
            raise ValueError("a model is missing")
        for name, equation in (*self.models.items(), ("hai", self.hai)):
            if not set(equation.equation.keys) <= set(BLOOD if name == "imdi" else HISTOLOGY):
                raise ValueError(f"the {name} equation has an unknown variable")
        return self

    def to_bytes(self) -> bytes:
        return self.model_dump_json(indent=2).encode() + b"\n"


def read_saved_study(path: Path) -> SavedStudy:
    try:
        with path.open("rb") as file:
            text = file.read(_LARGEST_FILE).decode("utf-8-sig", "replace")
    except OSError as error:
        raise InputError(f"{path} could not be read: {error.strerror}.") from error
    try:
        version = _Header.model_validate_json(text).version
    except ValidationError as error:
        raise InputError(
            f"{path.name} is not a saved DermDesk study. Make one with “Save fitted study” in the "
            "window, or with `registry study --save`."
        ) from error
    if version > VERSION:
        raise InputError(f"{path.name} was saved by a newer DermDesk. Update DermDesk to open it.")
    try:
        return SavedStudy.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "its models"
        raise InputError(f"{path.name} is damaged: {place}: {first['msg']}.") from error
