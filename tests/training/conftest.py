import csv

import numpy as np
import pytest

from dermdesk.checklist.criteria import CRITERION_KEYS
from tests.training.spots import spot

torch = pytest.importorskip("torch")


@pytest.fixture(scope="session")
def clinic(tmp_path_factory):
    """A clinic's folder of 240 synthetic pairs, two to a patient, with some labels missing."""
    folder, random = tmp_path_factory.mktemp("clinic"), np.random.default_rng(0)
    with (folder / "cases.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["dermoscopic", "clinical", "patient_id", "diagnosis", *CRITERION_KEYS])
        for n in range(240):
            melanoma = n % 2
            blue = int(random.random() < (0.85 if melanoma else 0.15))
            spot(random, melanoma, blue).save(folder / f"{n}.jpg")
            spot(random, melanoma, False).save(folder / f"{n}c.jpg")
            labels = [blue if random.random() < 0.9 else "" for _ in CRITERION_KEYS]
            clinical = f"{n}c.jpg" if n % 5 else ""
            table.writerow([f"{n}.jpg", clinical, f"P{n // 2}", ("nv", "mel")[melanoma], *labels])
    return folder


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Settings that shrink any recipe, with a tiny local encoder of each kind."""
    import timm
    from transformers import Dinov2Config, Dinov2Model

    folder = tmp_path_factory.mktemp("encoders")
    torch.manual_seed(0)
    torch.save(timm.create_model("test_resnet").state_dict(), folder / "resnet.pt")
    torch.save(timm.create_model("test_convnext").state_dict(), folder / "convnext.pt")
    config = Dinov2Config(hidden_size=32, num_hidden_layers=4, num_attention_heads=2, image_size=56)
    Dinov2Model(config).save_pretrained(folder / "dinov2")
    encoders = {
        "timm": ["encoder=test_resnet", f"encoder_file={folder / 'resnet.pt'}", "size=[64,64]"],
        "convnext": [
            "encoder=test_convnext",
            f"encoder_file={folder / 'convnext.pt'}",
            "size=[64,32]",
        ],
        "transformers": [f"encoder={folder / 'dinov2'}", "size=[56,42]"],
    }
    small = (
        "sources={clinic=1.0} label_embedding=one-hot width=16 attention_grid=2 pyramid_width=8 "
        "batch_size=16 epochs=2 epoch_samples=0 learning_rate=3e-3 encoder_learning_rate=1e-3 "
        'start_from="" partner="" teacher="" frozen_blocks=0 compile=false'
    )
    return lambda kind, *more: [*small.split(), *encoders[kind], *more]


@pytest.fixture(autouse=True)
def one_thread():
    """These networks are too small to gain from more."""
    torch.set_num_threads(1)
