import os
import random
import sqlite3
import time
from contextlib import closing

import pytest
from PIL import Image

import aci_sdk as aci
from tests.support.probes import eventually, start_python

KILLS = 50 if os.environ.get("ACI_SOAK") else 3
BUSY = """
    import itertools, sys, aci_sdk as aci

    def agent(computer, goal):
        for n in itertools.count():
            computer.click(computer.navigate(f"{goal}?{n}").find("button"))

    aci.Computer(allowed_sites=sys.argv[2]).run(sys.argv[1], agent=agent, approve=lambda question: True).wait()
"""
PAGE = "<button onclick=\"fetch(location.href, {method: 'POST'})\">Go</button><script>document.write(location)</script>"


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    """Each process inherits whatever the one before it left."""
    return tmp_path_factory.mktemp("killed")


@pytest.mark.parametrize("seed", range(KILLS))
def test_a_process_killed_at_any_moment_loses_no_audit_row(site, shared_home, seed):
    url = site.page(PAGE, f"/round{seed}")
    with start_python(BUSY, url, site.host, env=os.environ | {"ACI_HOME": str(shared_home)}) as process:
        try:
            eventually(lambda: site.hits, 60)
            time.sleep(random.Random(seed).uniform(0, 0.6))
        finally:
            process.kill()

    history = aci.history(shared_home)
    [id] = history.runs().query("goal == @url").run_id
    run, audit = history.run(id), history.audit().query("run_id == @id and decision == 'allowed'")
    assert (run.state, run.end_reason) == ("failed", "process_died")
    reached = {("click" if hit.method == "POST" else "navigate", site.url + hit.path) for hit in site.hits}
    assert reached <= set(zip(audit.kind, audit.url, strict=True))
    steps = run.to_frame()
    assert set(steps.status[:-1]) <= {"committed"}
    assert steps.status.iloc[-1] in ("committed", "cancelled")
    assert all(Image.open(path).load() for path in steps.screenshot.dropna())
    with closing(sqlite3.connect(shared_home / "journal.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
