import os
from pathlib import Path

import pytest
from hypothesis import settings

import dermdesk  # noqa: F401  (switches telemetry off before any test imports ONNX Runtime)

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shipped_model():
    from dermdesk.inference.analyzer import Analyzer

    return Analyzer()


@pytest.fixture(scope="session")
def reference_data():
    """Real registries and reference statistics, which lie outside the project. CI needs them."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{folder} is absent")
    return folder
