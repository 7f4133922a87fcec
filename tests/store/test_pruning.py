from datetime import timedelta
from pathlib import Path

import pytest

import aci_sdk as aci
from aci_sdk.engine import local
from tests.support.memory import MemoryProvider
from tests.support.probes import start_python

EVERYTHING = timedelta(0)
CLICKS = """
    import sys, aci_sdk as aci
    from aci_sdk.engine import local
    from tests.support.memory import MemoryProvider

    local.open_provider = MemoryProvider.open
    for _ in range(5):
        with aci.Computer() as computer, computer.as_agent("Click", approve=lambda question: True) as me:
            for _ in range(4):
                me.click("ref_1")
        if sys.argv[1] == "prunes":
            aci.history().prune(runs=me.run)
"""


@pytest.fixture
def clicks(monkeypatch):
    """Record a run of so many clicks. The nth screenshot is the same in every run."""
    monkeypatch.setattr(local, "open_provider", MemoryProvider.open)

    def clicks(count):
        with aci.Computer() as computer, computer.as_agent("Click", approve=lambda question: True) as me:
            for _ in range(count):
                me.click("ref_1")
        return me.run

    return clicks


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def has_its_screenshots(steps):
    return all(Path(path).exists() for path in steps.screenshot)


def test_pruning_frees_the_space_that_it_reports_and_spares_what_other_runs_need(clicks, home):
    long, short, history = clicks(60), clicks(2), aci.history()
    before = size(home)
    freed = history.prune(runs=[long])
    assert (freed.runs, freed.screenshots, freed.bytes) == (1, 58, before - size(home))
    assert size(home) < 200_000 < freed.bytes
    for table in (history.runs, history.steps, history.approvals, history.events, history.audit):
        assert set(table().run_id) == {short.id}
    assert has_its_screenshots(short.to_frame())


def test_pruning_only_screenshots_keeps_every_row(clicks, home):
    run = clicks(3)
    freed = aci.history().prune(older_than=EVERYTHING, screenshots_only=True)
    assert (freed.runs, freed.screenshots, size(home / "artifacts")) == (0, 3, 0)
    assert run.to_frame().screenshot.isna().tolist() == [True] * 3
    assert len(run.trajectory.steps) == 3


def test_nothing_is_deleted_that_was_not_asked_for_or_has_not_ended(clicks):
    ended, history = clicks(1), aci.history()
    with aci.Computer() as computer, computer.as_agent("Open") as me:
        me.observe()
        for error, options in [
            (aci.InvalidInput, {}),
            (aci.InvalidInput, {"older_than": 30}),
            (aci.InvalidInput, {"older_than": timedelta(days=-1)}),
            (aci.NotFound, {"runs": [ended, "run_typo"]}),
            (aci.RunInProgress, {"runs": [ended, me.run]}),
        ]:
            with pytest.raises(error):
                history.prune(**options)
        assert history.prune(runs=[], older_than=EVERYTHING).runs == 0
        assert history.prune(runs=history.runs().run_id[:1], older_than=timedelta(days=1)).runs == 0
        assert history.prune(older_than=EVERYTHING).runs == 1
        assert history.runs().run_id.tolist() == [me.run.id]
        assert has_its_screenshots(me.run.to_frame())


def test_eight_processes_write_and_prune_one_new_store_at_once():
    processes = [start_python(CLICKS, role, cwd=Path(__file__).parents[2]) for role in ["prunes", "keeps"] * 4]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0] * 8
    history = aci.history()
    assert history.runs()[["state", "steps"]].values.tolist() == [["completed", 4]] * 20
    assert has_its_screenshots(history.steps())
