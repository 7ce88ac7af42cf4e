"""A quick workspace and small photos, for tests of everything that stores or shows records."""

import datetime as dt
import io

import numpy as np
from PIL import Image

from dermdesk.checklist.criteria import CRITERION_KEYS
from dermdesk.inference.prediction import Analysis, Evidence
from dermdesk.workspace.incoming import receive_bytes
from dermdesk.workspace.keys import RANDOM_SECRET_COST
from dermdesk.workspace.records import Lesion, Patient
from dermdesk.workspace.workspace import Workspace
from tests.predictions import prediction

CLINICIAN = "Dr Ionescu"
PASSPHRASE = "four unrelated words here"
DAY = dt.date(2024, 3, 1)


def new_workspace(folder):
    return Workspace.create(folder, CLINICIAN, PASSPHRASE, passphrase_cost=RANDOM_SECRET_COST)[0]


def reopen(folder, **options):
    return Workspace.open(folder, CLINICIAN, PASSPHRASE, **options)


def photo_bytes(seed, **options):
    pixels = np.random.default_rng(seed).integers(0, 256, (48, 64, 3), np.uint8)
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", **options)
    return buffer.getvalue()


def incoming(seed):
    return receive_bytes(photo_bytes(seed), f"photo-{seed}.jpg")


def analysis(melanoma=0.6, criteria=0.7):
    mask = np.zeros((12, 16), np.float32)
    mask[3:9, 4:12] = 1
    heat_maps = dict.fromkeys((*CRITERION_KEYS, "diagnosis"), mask / 2)
    embedding = np.full(4, 0.5, np.float32)
    return Analysis(prediction(melanoma, criteria), Evidence(heat_maps, mask, embedding))


def add_case(workspace, seed=1, name="Ana Müller", result=None, date=DAY):
    """A new patient with one lesion and one visit."""
    patient = workspace.patients.add(Patient(f"P{seed}", name))
    lesion = workspace.lesions.add(Lesion(patient.id, site="trunk"))
    visit = workspace.visits.add(lesion.id, date, incoming(seed), analysis=result)
    return patient, lesion, visit


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def flip_a_bit(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
