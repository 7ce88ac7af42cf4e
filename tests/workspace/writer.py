"""A process that changes a workspace without pause, and says what it has saved."""

from dataclasses import replace
from itertools import count

from dermdesk.workspace.records import Lesion, Patient
from tests.workspaces import DAY, analysis, incoming, reopen


def write_until_killed(folder, first, saved):
    workspace = reopen(folder)
    for number in count(first):
        patient = workspace.patients.add(Patient(f"P{number}", "Synthetic"))
        saved.send(("patient", number))
        lesion = workspace.lesions.add(Lesion(patient.id))
        visit = workspace.visits.add(lesion.id, DAY, incoming(number), analysis=analysis())
        saved.send(("visit", number))
        workspace.visits.update(replace(visit, notes=f"note {number}"))
        saved.send(("notes", number))
        spare = workspace.photos.add(incoming(number))
        workspace.bin.erase(workspace.bin.delete("photo", spare.id).id)
