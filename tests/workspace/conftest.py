import pytest

from tests.workspaces import new_workspace


@pytest.fixture
def workspace(tmp_path):
    with new_workspace(tmp_path / "clinic") as opened:
        yield opened
