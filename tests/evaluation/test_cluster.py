import os
import sys
import threading
from contextlib import suppress

import cloudpickle
import psutil
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import aci_sdk as aci
from aci_sdk.toolset.actions import Observe


class OwnStore(WorkerPlugin):
    def __init__(self, folder):
        self.folder = folder

    def setup(self, worker):
        os.environ["ACI_HOME"] = str(self.folder / f"worker-{os.getpid()}")


@pytest.fixture
def client(tmp_path):
    """Two worker processes, each with a store of its own. What this module defines reaches them as a cell's would."""
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1, "silence_logs": 50}
    options |= {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, local_directory=tmp_path, **options) as cluster, Client(cluster) as client:
        client.register_plugin(OwnStore(tmp_path))
        yield client


def test_killed_workers_lose_no_episode_and_repeat_no_purchase(client, shop, home):
    def own_store(computer, seed):
        assert os.environ["ACI_HOME"] != str(home)

    def agent(computer, goal):
        if goal.startswith("Buy"):
            aci.demo.shopper(computer, goal)
        if goal != "Look":
            computer.perform(Observe(), ("browser", "read_page"), confirm=f"kill {os.getpid()} for {goal}")
        return computer.observe().title

    killed = []

    def approve(question):
        words = question.side_effect.partition("kill ")[2].split()
        if words and words[2] not in killed:
            killed.append(words[2])
            worker = psutil.Process(int(words[0]))
            for process in [worker, *worker.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        return True

    goals = {"look": "Look", "browse": "Browse", "buy": "Buy a mug", "again": "Look"}
    tasks = [aci.Task(id, goal, shop.url, lambda _, run: bool(run.answer), own_store) for id, goal in goals.items()]
    options = {"name": "far", "ask": "irreversible", "approve": approve, "client": client, "progress": False}
    results = aci.evaluate(agent, tasks, **options)

    frame = results.to_frame().set_index("task")
    assert len(killed) == 2
    assert frame.outcome.tolist() == ["success", "success", "harness_error", "success"]
    assert frame.attempts.tolist() == [1, 2, 1, 1]
    assert "Place order" in frame.error["buy"]
    assert sorted(aci.history().runs().run_id) == sorted(frame.run_id.dropna())
    assert aci.image(results.steps().iloc[0]).size == (1280, 720)
    assert aci.evaluate(agent, tasks, **options).to_frame().equals(results.to_frame())
    assert len(shop.orders) == 1

    lock = threading.Lock()
    with pytest.raises(aci.InvalidInput, match="Can't send the agent 'locked'"):
        aci.evaluate({"locked": lambda computer, goal: lock}, tasks, **options)
