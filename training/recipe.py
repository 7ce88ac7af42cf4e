"""A recipe: every setting of a run, from a small TOML file and the command line."""

import json
import tomllib
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from dermdesk.errors import InputError

RECIPES = Path(__file__).with_name("recipes")


@dataclass(frozen=True)
class Recipe:
    name: str
    # Any of "checklist", "dual-track" and "probe". They share the encoder.
    heads: list[str] = field(default_factory=list)
    # Each set's share of the samples. "milk10k:clinical" takes that set's close-ups as the photo.
    sources: dict[str, float] = field(default_factory=dict)
    # "criteria", "attributes", or a list of the labels' keys.
    labels: Any = "criteria"
    # "all" diagnoses, or benign against "malignant".
    classes: str = "all"

    # A timm name, a transformers name or a local transformers folder.
    encoder: str = "facebook/dinov2-small"
    # A local file with a timm encoder's weights.
    encoder_file: str = ""
    # An earlier run whose weights this one starts from.
    start_from: str = ""
    # A finished run with the same outputs. The bundle averages its network with this one.
    partner: str = ""
    # A finished run with the same outputs. This one learns from it and from its partners.
    teacher: str = ""
    # A bundle whose encoder is kept as it is, so that only heads are fitted. "shipped" is models/.
    bundle: str = ""
    frozen_blocks: int = 0
    # How often an encoder's block is skipped for a sample. A timm encoder skips lower ones less.
    block_dropout: float = 0.0
    # Width and height of both photos.
    size: list[int] = field(default_factory=lambda: [224, 224])
    # A transformer or ConvNeXt reads only the oval inside each photo's edges.
    round_field: bool = False
    # "none", an encoder "shared" with the dermoscopic photo, or a "separate" one.
    clinical: str = "none"
    # How often a training case is shown without its clinical photo.
    clinical_dropout: float = 0.3
    # How many mirror images of the dermoscopic photo a bundle averages: 1, 2 or 4.
    views: int = 1

    # The checklist network. "one-hot", a vector file, or a transformers name.
    label_embedding: str = "google-bert/bert-base-uncased"
    width: int = 768
    attention_blocks: int = 4
    # The blocks see each photo as this many tokens by this many.
    attention_grid: int = 8
    # 0 leaves the graph out.
    graph_order: int = 3
    graph_alpha: float = 0.5
    graph_beta: float = 0.5
    weighted_diagnosis: bool = True
    # The dual-track network: any of "encoder", "attention", "pyramid" and "context".
    tracks: list[str] = field(
        default_factory=lambda: ["encoder", "attention", "pyramid", "context"]
    )
    # The pyramid grows from a "separate" small CNN, or from the "encoder".
    pyramid: str = "separate"
    pyramid_width: int = 128
    dropout: float = 0.15

    # "flips" and quarter turns, or those and everything that a different "camera" would change.
    augmentation: str = "flips"
    # One sample in this many is also shown saved again, and must give the same logits. 0 is none.
    # Both kinds of dropout should then be 0, or their noise hides the difference.
    twin_every: int = 0
    # 0 draws cases evenly, and 1 draws diagnoses evenly.
    balance: float = 0.0
    focal_gamma: float = 2.0
    epochs: int = 50
    # Samples to an epoch. 0 is the number of training cases.
    epoch_samples: int = 0
    batch_size: int = 32
    learning_rate: float = 1e-4
    encoder_learning_rate: float = 1e-4
    # Each encoder block learns at this share of the rate of the block above it.
    layer_decay: float = 1.0
    weight_decay: float = 0.0
    # "adam" at a constant rate, or "adamw" with a warm-up and a linear decay.
    optimizer: str = "adam"
    # The weights kept are a moving average over about this many steps.
    average_steps: int = 1
    # Stop after this many epochs with no better validation score.
    patience: int = 50
    # The most validation cases of each set scored after an epoch.
    validation_cases: int = 2000
    # Compile the encoder. On an x86 processor with no bfloat16, it then multiplies in int8.
    compile: bool = False
    # Hold the photos in memory, at about 250 kB each, so that a GPU does not wait for them.
    preload: bool = False
    seed: int = 0
    # A run cut short on purpose. Its bundle is marked as a trial.
    max_steps: int = 0

    @property
    def photo_size(self) -> tuple[int, int]:
        return self.size[0], self.size[1]


_CHOICES: dict[str, tuple[Any, ...]] = {
    "heads": ("checklist", "dual-track", "probe"),
    "classes": ("all", "malignant"),
    "clinical": ("none", "shared", "separate"),
    "views": (1, 2, 4),
    "tracks": ("encoder", "attention", "pyramid", "context"),
    "pyramid": ("separate", "encoder"),
    "augmentation": ("flips", "camera"),
    "optimizer": ("adam", "adamw"),
}
_POSITIVE = ("epochs", "batch_size", "width", "average_steps", "patience", "validation_cases")


def read_recipe(name: str, overrides: list[str] | None = None) -> Recipe:
    """A built-in recipe or a TOML file, with `key=value` overrides."""
    path = Path(name) if name.endswith(".toml") else RECIPES / f"{name}.toml"
    if not path.is_file():
        known = ", ".join(sorted(recipe.stem for recipe in RECIPES.glob("*.toml")))
        raise InputError(f"There is no recipe {name}. Give a .toml file or one of: {known}.")
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    for override in overrides or ():
        key, _, text = override.partition("=")
        try:
            settings[key] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            settings[key] = text
    return _checked(Recipe(path.stem), settings)


def _checked(defaults: Recipe, settings: dict[str, Any]) -> Recipe:
    known = [setting.name for setting in fields(Recipe)]
    for key, value in settings.items():
        if key not in known:
            raise InputError(f"A recipe has no setting '{key}'. It has: {', '.join(known)}.")
        default = getattr(defaults, key)
        kinds = (int, float) if isinstance(default, float) else (type(default),)
        if type(value) not in kinds and key != "labels":
            raise InputError(f"'{key}' takes a value like {json.dumps(default)}, not {value!r}.")
        if isinstance(default, float):
            settings[key] = float(value)
        values = value if isinstance(value, list) else [value]
        if key in _CHOICES and any(one not in _CHOICES[key] for one in values):
            raise InputError(f"'{key}' takes {' or '.join(map(str, _CHOICES[key]))}, not {value}.")
        if key in _POSITIVE and value < 1:
            raise InputError(f"'{key}' must be at least 1.")
    recipe = replace(defaults, **settings)
    if len(recipe.size) != 2 or any(type(side) is not int or side < 14 for side in recipe.size):
        raise InputError("'size' takes a width and a height in pixels, like [224, 224].")
    if recipe.width % 4:
        raise InputError("'width' must be a multiple of 4, the number of attention heads.")
    if not recipe.sources or any(
        type(share) not in (int, float) or share <= 0 for share in recipe.sources.values()
    ):
        raise InputError("'sources' takes a share above 0 for each set, like {derm7pt = 1.0}.")
    if not {"encoder", "pyramid"} & set(recipe.tracks):
        raise InputError("'tracks' needs encoder, pyramid or both.")
    return recipe
