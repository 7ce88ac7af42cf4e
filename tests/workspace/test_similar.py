from dataclasses import replace

import numpy as np
import pytest

from dermdesk.inference.prediction import Analysis, Evidence
from dermdesk.progress import Progress
from dermdesk.workspace.records import Pathology
from tests.predictions import MODEL, prediction
from tests.workspaces import DAY, add_case, photo_bytes


class PixelModel:
    """Its embedding is a few of the photo's pixels."""

    def __init__(self, sha256=MODEL.sha256):
        self.model = replace(MODEL, sha256=sha256)

    def analyze(self, photo):
        vector = np.asarray(photo.image.resize((4, 3)), np.float32).ravel()
        vector -= vector.mean()
        return Analysis(prediction(), Evidence({}, None, vector / np.linalg.norm(vector)))


@pytest.fixture
def visits(workspace):
    """Five confirmed lesions, and one that has no diagnosis."""
    cases = [add_case(workspace, seed) for seed in range(6)]
    for _, lesion, _ in cases[:5]:
        workspace.lesions.update(replace(lesion, pathology=Pathology("nv", DAY)))
    workspace.similar.update(PixelModel(), Progress())
    return [visit for *_, visit in cases]


def test_the_neighbours_are_other_confirmed_lesions_nearest_first(workspace, visits):
    found = workspace.similar.to_visit(visits[0], PixelModel())
    assert {lesion.lesion_id for lesion in found} == {visit.lesion_id for visit in visits[1:5]}
    assert found == sorted(found, key=lambda lesion: -lesion.similarity)
    workspace.bin.delete("patient", found[0].patient_id)
    assert workspace.similar.to_visit(visits[0], PixelModel()) == found[1:]


def test_a_new_model_never_searches_the_old_ones_index(workspace, visits):
    new = PixelModel("f" * 64)
    assert workspace.similar.to_visit(visits[5], new) == []
    assert workspace.similar.waiting(new.model.sha256) == 5
    workspace.similar.update(new, Progress())
    assert len(workspace.similar.to_visit(visits[5], new)) == 5


def test_a_lesion_is_not_its_own_neighbour_in_the_atlas(workspace, visits, tmp_path):
    (atlas := tmp_path / "atlas").mkdir()
    for seed in 0, 10, 11:
        (atlas / f"{seed}.jpg").write_bytes(photo_bytes(seed))
    rows = "dermoscopic,lesion_id,diagnosis", "0.jpg,A,mel", "10.jpg,A,mel", "11.jpg,B,bcc"
    (atlas / "cases.csv").write_text("\n".join(rows))
    assert [workspace.atlas.add(atlas, Progress()) for _ in range(2)] == [3, 0]
    workspace.similar.update(PixelModel(), Progress())
    found = workspace.similar.to_visit(visits[0], PixelModel())
    assert [lesion.diagnosis for lesion in found if lesion.source == "atlas"] == ["bcc"]
