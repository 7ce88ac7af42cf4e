import gc
import io
from functools import cache

import pytest
from PIL import Image
from platformdirs import PlatformDirs

from dermdesk.example.lesions import EXAMPLE_LESIONS
from dermdesk.workspace.workspace import Workspace
from tests.journeys.clinician import Clinician
from ui import tasks
from ui.preferences import Preferences
from ui.shell.window import MainWindow

PASSPHRASE = "a long morning in clinic"


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """A drawn lesion's two files, without the mark that says that they are drawn."""
    folder = tmp_path_factory.mktemp("photos")

    @cache
    def pair(key="melanoma", visit=0):
        lesion = next(each for each in EXAMPLE_LESIONS if each.key == key)
        paths = [folder / f"{key}-{visit}-{kind}.jpg" for kind in ("dermoscopic", "clinical")]
        for path, data in zip(paths, lesion.visits[visit].files(), strict=True):
            Image.open(io.BytesIO(data)).save(path, quality=95)
        return paths

    return pair


@pytest.fixture
def doctor(qtbot, monkeypatch, tmp_path, shipped_model):
    # Nothing is read from or written to the real user's folders.
    for folder in "user_config_dir", "user_data_dir":
        monkeypatch.setattr(PlatformDirs, folder, str(tmp_path / "home"))
    # As in the app, no Qt object is collected on a task's thread.
    gc.disable()
    window = MainWindow(Preferences(tmp_path / "home" / "window.ini"))
    window.model.use(shipped_model)
    window.resize(1366, 700)
    window.show()
    clinician = Clinician(qtbot, monkeypatch, window, tmp_path)
    clinician.wait()
    yield clinician
    window.close()
    tasks.finish_all()
    window.deleteLater()
    clinician.wait()
    gc.enable()


@pytest.fixture
def workspace(doctor, tmp_path):
    """A new workspace, unlocked on the Patients page."""
    opened, _ = Workspace.create(tmp_path / "clinic", "Dr Ionescu", PASSPHRASE, passphrase_cost=4)
    doctor.menu("View", "Patients")
    doctor.window.patients.content.open_workspace(opened)
    doctor.wait()
    return opened
