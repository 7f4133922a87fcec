import json

import psutil
import pytest

import aci_sdk as aci
from tests.support.gateway import Served
from tests.support.probes import eventually, run_python, start_python

# The browser is killed in a process of its own, since every other test shares one.
CRASHES = """
    import json, sys, os, threading, time, psutil, aci_sdk as aci
    url, host, profile, signal = sys.argv[1:]

    def crash():
        [driver] = psutil.Process().children()
        family = driver.children(recursive=True)
        for process in [p for p in family if p.status() != "zombie" and "--type=" not in " ".join(p.cmdline())]:
            process.kill()

    def outcome(act):
        try:
            return act().url
        except aci.AciError as error:
            return f"{type(error).__name__}: {error}"

    computer = aci.Computer(allowed_sites=host, profile=profile or None)
    me = computer.as_agent("Pay", approve=lambda question: True)
    seen = {}
    pay = me.navigate(url).find("button", "Pay")
    paying = threading.Thread(target=lambda: seen.update(during=outcome(lambda: me.click(pay))))
    paying.start()
    while not os.path.exists(signal):
        time.sleep(0.01)
    crash()
    paying.join()
    seen["stale"] = outcome(lambda: me.click(pay))
    seen["leaving"] = outcome(lambda: me.click(me.navigate(url).find("link")))
    me.navigate(url)
    crash()
    seen["between"] = outcome(lambda: me.press("Enter"))
    seen["again"] = outcome(lambda: me.navigate(url))
    run = me.finish()
    moves = [e.payload["state"] for e in run.events() if e.type == "action.state_changed"]
    print(json.dumps(seen | {"recoveries": moves.count("recovering"), "state": run.state}))
"""
FULL = """
    import json, resource, sys, aci_sdk as aci
    computer = aci.Computer()
    button = computer.navigate(sys.argv[1]).find("button")
    run = computer.as_agent("Click", ask="irreversible")
    room = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, room[1]))
    errors = []
    for act in (lambda: run.click(button), lambda: computer.take_control().hand_back(), run.finish):
        try:
            act()
        except aci.StoreError as error:
            errors.append(str(error))
    resource.setrlimit(resource.RLIMIT_FSIZE, room)
    computer.click(button)
    history = aci.history()
    print(json.dumps([errors, history.runs().state.tolist(), history.audit().kind.tolist()]))
"""


@pytest.mark.parametrize("profile", ["", "work"])
def test_a_crashed_browser_comes_back_with_its_guards_and_repeats_nothing(site, other_site, tmp_path, profile):
    site.serve("/pay", delay=20)
    url = site.page(f"<form method=post action=/pay><button>Pay now</button></form><a href={other_site.url}/>Out</a>")
    with start_python(CRASHES, url, site.host, profile, tmp_path / "paying") as process:
        try:
            eventually(lambda: site.count("/pay"), 60)
            (tmp_path / "paying").touch()
            seen = json.loads(process.communicate(timeout=60)[0])
        finally:
            process.kill()
    assert seen["during"].startswith("ActionFailed: The browser crashed")
    assert seen["during"].endswith("This action may have taken effect.")
    assert seen["stale"].startswith("StaleRef")
    assert seen["leaving"].startswith("SiteNotAllowed")
    assert seen["between"].startswith("ActionFailed: The browser crashed")
    assert (seen["again"], seen["recoveries"], seen["state"]) == (url, 2, "completed")
    assert (site.count("/pay"), other_site.hits) == (1, [])


def test_a_store_that_cannot_grow_stops_actions_clearly_and_works_again_once_it_can(site):
    url = site.page("<button onclick=\"fetch('/clicked')\">Go</button>")
    errors, states, audited = json.loads(run_python(FULL, url))
    assert ["Check that the disk has space" in error for error in errors] == [True, True]
    assert (states, audited, site.count("/clicked")) == (["running", "completed"], ["navigate", "click"], 1)


def test_a_dead_driver_is_replaced_for_new_computers_and_open_ones(site, other_site):
    code = """
        import sys, psutil, aci_sdk as aci
        url, host = sys.argv[1:]
        idle, closing = aci.Computer(), aci.Computer(profile="work")
        [driver] = psutil.Process().children()
        driver.kill()
        psutil.wait_procs([driver], 20)
        closing.close()
        with aci.Computer(profile="work") as new:
            print(new.navigate(url).url)
        me = idle.as_agent("Leave", allowed_sites=host, approve=lambda question: True)
        for _ in range(2):
            try:
                me.click(me.navigate(url).find("link"))
            except aci.AciError as error:
                print(error)
    """
    url = site.page(f"<a href={other_site.url}/>Out</a>")
    opened, *_, refused = run_python(code, url, site.host).splitlines()
    assert (opened, "allowed" in refused, other_site.hits) == (url, True, [])


def test_a_gateway_outlives_its_driver(site, tmp_path):
    url = site.page("<h1>Up</h1>")
    with Served(tmp_path / "gateway") as served:
        gateway = aci.Gateway(served.url, served.token)
        with gateway.computer():
            [driver] = psutil.Process(served.process.pid).children()
            driver.kill()
            psutil.wait_procs([driver], 20)
        with gateway.computer() as computer:
            assert computer.navigate(url).find("heading").name == "Up"
