import datetime as dt
from dataclasses import replace

from dermdesk.checklist.findings import Findings
from dermdesk.inference.prediction import Analysis
from dermdesk.workspace.records import Pathology, Plan
from dermdesk.workspace.track_record import track_records
from tests.predictions import unsuitable
from tests.workspaces import DAY, add_case, analysis, incoming

LATER = DAY + dt.timedelta(90)


def lists(workspace, today=DAY):
    counts = workspace.worklists.counts(today)
    assert counts == {key: len(workspace.worklists.entries(key, today)) for key in counts}
    return {key for key, count in counts.items() if count}


def test_an_excised_lesion_stays_listed_until_its_pathology(workspace):
    _, lesion, visit = add_case(workspace)
    assert lists(workspace) == {"unanalysed"}
    visit = workspace.visits.add_analysis(visit, analysis())
    workspace.visits.update(replace(visit, plan=Plan("excise")))
    assert lists(workspace) == {"suspicious", "pathology"}
    workspace.lesions.update(replace(lesion, pathology=Pathology("mel", LATER)))
    assert lists(workspace) == set()


def test_a_review_is_due_from_its_date_until_the_patient_comes(workspace):
    _, lesion, visit = add_case(workspace, result=analysis(0.01, 0.1))
    workspace.visits.update(replace(visit, plan=Plan("review", LATER)))
    assert (lists(workspace), lists(workspace, LATER)) == (set(), {"review"})
    workspace.visits.add(lesion.id, LATER)
    assert lists(workspace, LATER) == set()


def test_an_unsuitable_photo_clears_no_suspicion(workspace):
    _, lesion, _ = add_case(workspace, result=analysis())
    workspace.visits.add(lesion.id, LATER, incoming(2), analysis=Analysis(unsuitable()))
    assert lists(workspace) == {"suspicious"}


def test_the_clinicians_concern_needs_no_photo(workspace):
    _, lesion, _ = add_case(workspace, result=analysis(0.01, 0.1))
    workspace.visits.add(lesion.id, LATER, findings=Findings(alarms=frozenset({"concern"})))
    assert lists(workspace) == {"suspicious"}


def test_the_track_record_counts_histology_and_names_the_misses(workspace):
    cases = [
        (analysis(), Pathology("mel", DAY)),
        (analysis(0.01, 0.1), Pathology("mel", DAY)),
        (analysis(0.01, 0.1), Pathology("nv", DAY)),
        (analysis(), Pathology("nv", DAY, "follow_up")),
        (Analysis(unsuitable()), Pathology("mel", DAY)),
    ]
    lesions = [
        workspace.lesions.update(replace(add_case(workspace, n, result=said)[1], pathology=found))
        for n, (said, found) in enumerate(cases)
    ]
    (record,) = track_records(workspace)
    assert [(tally.right, tally.total) for tally in record.tallies] == [(1, 2), (0, 0), (1, 1)]
    assert (record.refused, record.missed) == (1, (lesions[1],))
