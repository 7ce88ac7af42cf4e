"""Where the shipped data lies: beside this package in a checkout, a wheel and a frozen app."""

from pathlib import Path

_ROOT = Path(__file__).resolve().parent.parent

RESOURCES = _ROOT / "resources"
MODELS = _ROOT / "models"
