import pytest

import aci_sdk as aci
from tests.support.probes import eventually

PAGE = """<button onclick="fetch('/counted')">Count</button>"""


@pytest.fixture
def desk(gateway):
    return aci.Gateway(gateway.url, gateway.token)


def test_a_paired_device_works_until_it_is_revoked(desk):
    pairing = desk.pair_device("Laptop")
    laptop = aci.Gateway(desk.url, pairing.token)
    here = laptop.announce("away")
    assert here in desk.presence() and (here.status, here.device_id) == ("away", pairing.device.device_id)
    with pytest.raises(aci.NotPermitted):
        laptop.pair_device("Another")
    assert desk.devices()[-1].trust == "trusted"
    desk.revoke_device(pairing.device)
    assert desk.devices()[-1].trust == "revoked" and here not in desk.presence()
    with pytest.raises(aci.Unauthorized):
        laptop.presence()


def test_revoking_a_device_cuts_its_streams_and_the_tokens_that_it_issued(desk, gateway):
    pairing, kept = desk.pair_device("Laptop"), desk.issue_token("kept")
    worker = aci.Gateway(desk.url, aci.Gateway(desk.url, pairing.token).issue_token("worker").token)
    with desk.computer() as computer, gateway.client(pairing.token) as http:
        run, workers = computer.as_agent("Stay").run, worker.computer()
        theirs = workers.as_agent("Work").run
        with http.stream("GET", f"/api/aci/stream/{run.id}") as stream:
            desk.revoke_device(pairing.device)
            assert stream.status_code == 200 and b'"done"' not in stream.read()
        assert (run.state, desk.attach(theirs.id).state) == ("running", "cancelled")
    with pytest.raises(aci.Unauthorized):
        worker.presence()
    assert aci.Gateway(desk.url, kept.token).announce().status == "online"
    with pytest.raises(aci.NotFound):
        desk.revoke_token("owner")


def test_a_handed_run_goes_on_there_and_refuses_its_old_lease(desk, site):
    laptop = aci.Gateway(desk.url, desk.pair_device("Laptop").token)
    computer = desk.computer()
    button = computer.navigate(site.page(PAGE)).find("button")
    first = computer.as_agent("Count", approve=lambda question: True)
    offer = desk.hand_off(first.run, laptop.announce(), reason="Going out")
    first.click(button)
    with pytest.raises(aci.NotFound):
        desk.accept(offer)
    assert laptop.handoffs() == [offer] and desk.lease(first.run).epoch == 1

    me = laptop.accept(offer, approve=lambda question: True)
    missed = me.missed()
    assert (missed[0].type, missed[-1].type) == ("handoff.requested", "handoff.completed")
    assert missed[0].sequence == offer.last_acknowledged_sequence + 1 and me.lease.epoch == 2
    for stale in (
        lambda: first.click(button),
        first.finish,
        first.run.stop,
        lambda: desk.hand_off(first.run, desk.announce()),
    ):
        with pytest.raises(aci.StaleLease):
            stale()
    computer.close()
    me.click(button)
    assert me.finish("two").result() == "two" and site.count("/counted") == 2


def test_the_new_surface_answers_the_open_question_and_the_old_agent_stops(desk, site):
    def agent(computer, goal):
        for _ in range(3):
            computer.click(computer.locate("button"))

    other = aci.Gateway(desk.url, desk._connection._token)
    with desk.computer() as computer:
        computer.navigate(site.page(PAGE))
        run = computer.run("Count", agent)
        eventually(lambda: run.pending)
        me = other.accept(desk.hand_off(run, other.announce()))
        with pytest.raises(aci.StaleLease):
            run.approve()
        me.run.approve(me.run.pending)
        eventually(lambda: run._returned)
        assert site.count("/counted") == 1 and me.run.state == "running"
        assert me.finish("one").result() == "one"


def test_a_run_is_not_handed_to_an_agent_token_or_out_of_its_policies(desk):
    def careful(proposal):
        return None

    agent, other = (aci.Gateway(desk.url, token) for token in (desk.issue_token("a").token, desk._connection._token))
    with desk.computer() as computer:
        run = computer.as_agent("Stay", policies=careful).run
        with pytest.raises(aci.NotPermitted):
            desk.hand_off(run, agent.announce())
        assert len(agent.presence()) == 1
        with pytest.raises(aci.InvalidInput, match="careful"):
            other.accept(desk.hand_off(run, other.announce()))
        assert desk.lease(run).epoch == 1


@pytest.mark.parametrize("id", ["", "..", "a/b", None])
def test_an_id_that_would_lead_to_another_route_is_refused_as_such(desk, id):
    for method in desk.revoke_token, desk.revoke_device, desk.lease:
        with pytest.raises(aci.InvalidInput, match="is not an id"):
            method(id)
