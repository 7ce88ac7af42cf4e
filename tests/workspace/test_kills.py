import multiprocessing
import random
import time
from contextlib import suppress

from dermdesk.progress import Progress
from dermdesk.workspace.verify import verify
from tests.workspace.writer import write_until_killed
from tests.workspaces import photo_bytes, reopen

KILLS = 200


def processes():
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([write_until_killed.__module__])
    return context


def test_kills_during_writes_lose_nothing_that_was_shown_as_saved(workspace, monkeypatch, request):
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath))
    workspace.close()
    context, chance, saved = processes(), random.Random(0), []
    for kill in range(KILLS):
        ours, theirs = context.Pipe(duplex=False)
        arguments = workspace.folder, 1000 * kill, theirs
        writer = context.Process(target=write_until_killed, args=arguments)
        writer.start()
        theirs.close()
        saved += [ours.recv() for _ in range(chance.randint(1, 3))]
        time.sleep(chance.uniform(0, 0.01))
        writer.kill()
        writer.join()
        with ours, suppress(EOFError):
            while True:
                saved.append(ours.recv())
        assert writer.exitcode != 1

    with reopen(workspace.folder) as again:
        assert verify(again, Progress()).problems == []
        for step, number in saved:
            history = again.patients.history(again.patients.with_code(f"P{number}").id)
            visits = [visit for lesion in history.lesions for visit in lesion.visits]
            assert len(visits) == 1 or step == "patient"
            for visit in visits:
                # Saved or not, a visit is never there in part.
                assert again.photos.original(visit.dermoscopic) == photo_bytes(number)
                assert again.visits.evidence(visit.analysis).heat_maps
                assert visit.notes == f"note {number}" or step != "notes"
