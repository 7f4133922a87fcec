import gc
import multiprocessing
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest

import aci_sdk as aci
from aci_sdk.engine import local
from aci_sdk.server.auth.callers import Callers
from aci_sdk.store.home import is_on_network
from aci_sdk.store.transaction import Transaction
from tests.support.memory import MemoryProvider
from tests.support.probes import eventually, provider_of, run_python


@pytest.fixture(autouse=True)
def no_browser(monkeypatch):
    monkeypatch.setattr(local, "open_provider", MemoryProvider.open)


@pytest.fixture
def disk(monkeypatch):
    def apply(tx, db, apply=Transaction.apply):
        if disk.is_full:
            raise sqlite3.OperationalError("database or disk is full")
        apply(tx, db)

    disk = SimpleNamespace(is_full=False)
    monkeypatch.setattr(Transaction, "apply", apply)
    return disk


def connect(home):
    return closing(sqlite3.connect(home / "journal.sqlite", isolation_level=None))


def test_a_locked_store_holds_its_own_action_back_and_no_other_computers(tmp_path):
    with aci.Computer(home=tmp_path / "a") as held, aci.Computer(home=tmp_path / "b") as free:
        with connect(tmp_path / "a") as lock:
            lock.execute("BEGIN IMMEDIATE")
            (waiting := threading.Thread(target=held.click, args=["ref_1"])).start()
            eventually(lambda: held._twin._backend._computers[held.id].turn.locked())
            free.click("ref_1")
            assert (provider_of(held).clicked, provider_of(free).clicked) == ([], ["Go"])
        waiting.join()
        assert provider_of(held).clicked == ["Go"]


def test_an_agents_action_does_not_run_if_a_person_took_over_while_the_store_was_locked(home):
    with aci.Computer() as computer:
        me, engine = computer.as_agent("Click", ask="irreversible"), computer._twin._backend
        with ThreadPoolExecutor() as pool, connect(home) as lock:
            lock.execute("BEGIN IMMEDIATE")
            clicking = pool.submit(me.click, "ref_1")
            eventually(lambda: not engine._journal._latest.result.done())
            taking = pool.submit(computer.take_control)
            eventually(lambda: engine._computers[computer.id].control.taken)
        taking.result().hand_back()
        assert isinstance(clicking.exception(), aci.ActionDenied)
        assert provider_of(computer).clicked == []


def test_a_disk_that_fills_during_an_action_says_that_it_ran_and_records_it_later(disk):
    with aci.Computer() as computer:
        provider = provider_of(computer)

        async def perform_and_fill(*arguments, perform=provider.perform):
            await perform(*arguments)
            disk.is_full = True

        provider.perform = perform_and_fill
        with pytest.raises(aci.StoreError, match=r"The action ran.*disk is full"):
            computer.click("ref_1")
        with pytest.raises(aci.StoreError, match="The action did not run"):
            computer.click("ref_1")
        disk.is_full = False
        assert (aci.history().steps().status.tolist(), provider.clicked) == (["committed", "failed"], ["Go"])
        assert len(aci.history().audit()) == 1


def test_a_question_that_cannot_be_stored_is_an_error_and_does_not_stay_open(disk):
    with aci.Computer() as computer:
        me = computer.as_agent("Click", approve=lambda question: True)
        disk.is_full = True
        with pytest.raises(aci.StoreError, match="did not run"):
            me.click("ref_1")
        disk.is_full = False
        assert (me.run.state, provider_of(computer).clicked) == ("running", [])


def test_a_step_whose_screenshot_cannot_be_stored_is_still_committed(home):
    with aci.Computer() as computer:
        (home / "artifacts").rmdir()
        with pytest.raises(aci.StoreError, match="The action ran"):
            computer.click("ref_1")
    steps = aci.history().steps()
    assert (steps.status.tolist(), steps.screenshot.count()) == (["committed"], 0)


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_bytes(b"")])
def test_a_missing_screenshot_fails_no_save_and_no_export(home, tmp_path, spoil):
    with aci.Computer() as computer, computer.as_agent("Click", ask="irreversible") as me:
        for _ in range(3):
            me.click("ref_1")
    for name in me.run.to_frame().screenshot[[0, 2]]:
        spoil(home / name)
    for format in ("html", "gif", "atif", "chat", "protocol", "csv"):
        options = {"images": True} if format in ("atif", "chat") else {}
        assert me.run.export(tmp_path / f"run-{format}", format=format, **options).stat().st_size
    loaded = aci.load(me.run.save(tmp_path / "run.aci"), home=tmp_path / "other")
    assert loaded.to_frame().screenshot.notna().tolist() == [False, True, False]


def test_a_damaged_journal_is_not_blamed_on_disk_space(home):
    run_python("import aci_sdk; aci_sdk.history().runs()")
    with connect(home) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    data = (home / "journal.sqlite").read_bytes()
    (home / "journal.sqlite").write_bytes(data[:4096] + b"\xff" * (len(data) - 4096))
    with pytest.raises(aci.StoreError, match="is damaged") as error:
        aci.history().runs()
    assert "space" not in str(error.value)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_is_told_to_open_its_own_computer_and_can():
    def child():
        with pytest.raises(aci.StoreError, match="before the process forked"):
            computer.click("ref_1")
        with aci.Computer() as own:
            own.click("ref_1")

    with aci.Computer() as computer:
        computer.click("ref_1")
        (process := multiprocessing.get_context("fork").Process(target=child, daemon=True)).start()
        process.join(60)
        computer.click("ref_1")
    assert (process.exitcode, aci.history().runs().steps.tolist()) == (0, [2, 1])


def mount(monkeypatch, *mounts):
    table = [SimpleNamespace(mountpoint=str(at), fstype=kind, opts="rw") for at, kind in [("/", "ext4"), *mounts]]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: table)


def test_the_innermost_and_latest_mount_tells_whether_a_folder_is_on_a_network(monkeypatch, tmp_path):
    mount(monkeypatch, (tmp_path / "a", "autofs"), (tmp_path / "a", "nfs4"), (tmp_path / "a/fast", "xfs"))
    assert [is_on_network(tmp_path / name) for name in ("a/aci", "a/fast/aci", "ab")] == [True, False, False]


@pytest.mark.parametrize("runs_from_elsewhere", [0, 1])
def test_a_store_on_a_network_has_no_write_ahead_log(home, monkeypatch, runs_from_elsewhere):
    code = """
        import os, aci_sdk as aci
        from aci_sdk.engine import local
        from tests.support.memory import MemoryProvider
        local.open_provider = MemoryProvider.open
        aci.Computer().click("ref_1")
        os._exit(0)  # its last commits are only in the log
    """
    if runs_from_elsewhere:
        run_python(code)
        assert (home / "journal.sqlite-wal").stat().st_size
    mount(monkeypatch, (home, "nfs4"))
    with aci.Computer() as computer, connect(home) as db:
        computer.click("ref_1")
        assert db.execute("PRAGMA journal_mode").fetchone() == ("delete",)
        assert not (home / "journal.sqlite-wal").exists()
    assert aci.history().runs().steps.tolist() == [1] * (1 + runs_from_elsewhere)
    assert aci.history().prune(runs=aci.history().runs().run_id).runs == 1 + runs_from_elsewhere


def test_a_gateways_tokens_on_a_network_have_no_write_ahead_log_either(home, monkeypatch):
    code = "import pathlib, sys; from aci_sdk.server.auth.callers import Callers as C; print(C(pathlib.Path(sys.argv[1])).issue('a')[1])"
    token = run_python(code, home)
    mount(monkeypatch, (home, "cifs"))
    first, second = Callers(home), Callers(home)
    assert first.identify(token) == second.identify(token) is not None
    assert not list(home.rglob("*-wal"))


def test_a_store_that_nothing_uses_leaves_no_thread_behind(tmp_path):
    before = set(threading.enumerate())
    with aci.Computer(home=tmp_path / "brief") as computer:
        computer.click("ref_1")
    del computer
    eventually(lambda: gc.collect() >= 0 and not any("store" in t.name for t in set(threading.enumerate()) - before))
