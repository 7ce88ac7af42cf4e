import pytest

from dermdesk.example.registry import synthetic_registry
from dermdesk.registry.study.run import run_study
from tests.registries import QUICK, altered


@pytest.fixture(scope="session")
def registry():
    example = synthetic_registry()
    return altered(example, id=["=SUM(1,2)", "007", *example.frame["id"][2:]])


@pytest.fixture(scope="session")
def study(registry):
    return run_study(registry, QUICK)
