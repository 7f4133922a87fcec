"""With ask="writes", a write that the agent's work sets off is asked about, and not dropped or sent on a guess."""

import time

import pytest

import aci_sdk as aci
from aci_sdk.backend import WebRequest
from aci_sdk.safety.polls import Polls
from tests.support.interfaces import SPOT, Approver, button, through
from tests.support.probes import eventually, in_page

POST = "<script>post = (url, body, signal) => fetch(url, {method: 'POST', body, signal}).catch(() => {})</script>"


@pytest.fixture
def computer():
    with aci.Computer(ask="writes") as computer:
        yield computer


def bodies(site):
    return [hit.body for hit in site.hits if hit.method == "POST"]


@pytest.mark.parametrize("sent", [["1", "1"], [f"440000000{n}" for n in range(5)]])
def test_writes_that_look_alike_are_each_sent(computer, show, site, sent):
    show(POST + button(f"(async () => {{ for (const id of {sent}) await post('/add', id) }})()"))
    through("as_agent", computer, approve := Approver(True))
    assert [question.input["body"] for question in approve.questions] == bodies(site) == sent


def test_a_save_asks_although_the_page_polls_with_the_same_request(computer, show, site):
    show(POST + button("post('/doc', 'all')"))
    with computer.as_agent("Save", approve=Approver(True)) as me:
        me.observe()
        in_page(computer, "failed = 0; poll = setInterval(() => post('/doc', 'all').then(() => failed++), 30)")
        eventually(lambda: in_page(computer, "failed > 3 && !clearInterval(poll)"))
        me.click(SPOT)
    assert bodies(site) == ["all"]


@pytest.mark.parametrize("send", ["post('/sync', queue.pop())", "w.send(queue.pop())"])
def test_a_queue_that_the_page_sends_on_its_own_clock_asks(computer, show, site, socket, send):
    clock = f"queue = []; due = false; setInterval(() => due && queue.length && {send}, 50)"
    show(
        POST
        + button("queue.push('archive message 7')")
        + f"<script>w = new WebSocket('{socket.url}'); {clock}</script>"
    )
    with computer.as_agent("Archive", approve=(approve := Approver(True))) as me:
        me.click(SPOT)
        in_page(computer, "due = true")
        eventually(lambda: me.observe() and bodies(site) + socket.heard)
    assert [question.input["body"] for question in approve.questions] == ["archive message 7"]


def test_such_a_queue_is_not_sent_after_the_run(computer, show, site):
    clock = "queue = []; due = false; setInterval(() => due && queue.length && post('/sync', queue.pop()), 50)"
    show(POST + button("queue.push('archive 7')") + f"<script>{clock}</script>")
    through("run", computer, Approver(True))
    in_page(computer, "due = true")
    eventually(lambda: any("after the run had ended" in note for note in computer.observe().notes))
    assert bodies(site) == []


def test_a_beacon_to_a_back_end_on_another_site_asks(computer, show, other_site):
    show(button(f"navigator.sendBeacon('{other_site.url}/drafts', 'text')"))
    through("as_agent", computer, approve := Approver(True))
    assert (len(approve.questions), eventually(lambda: bodies(other_site))) == (1, ["text"])


def test_a_page_that_saves_and_leaves_at_once_waits_for_the_answer(computer, show, site):
    show(POST + button("post('/save', 'text'); location = '/next'"))
    with computer.as_agent("Save", approve=Approver(False, True)) as me:
        with pytest.raises(aci.ActionDenied):
            me.click(SPOT)
        assert me.click(SPOT).url.endswith("/next")
    assert eventually(lambda: bodies(site)) == ["text"]


def test_a_search_box_asks_only_about_the_request_that_it_still_wants(computer, show, site):
    search = "window.last?.abort(); last = new AbortController; post('/search', value, last.signal)"
    page = show(POST + f'<input aria-label=Search oninput="{search}">')
    with computer.as_agent("Search", approve=(approve := Approver(True))) as me:
        me.type("hello", into=page.find("textbox"))
    assert [question.input["body"] for question in approve.questions] == bodies(site) == ["hello"]


def test_a_yes_that_comes_after_the_page_gave_up_is_not_reported_as_sent(computer, show, site):
    show(POST + button("patience = new AbortController; post('/save', 'text', patience.signal)"))

    def approve(_):
        in_page(computer, "patience.abort(); new Promise(done => setTimeout(done, 100))")
        return True

    with computer.as_agent("Save", approve=approve) as me, pytest.raises(aci.ActionFailed, match="not sent"):
        me.click(SPOT)
    assert bodies(site) == []


def test_a_poll_with_a_counter_stops_asking_in_the_end():
    polls = Polls()
    requests = [WebRequest("POST", f"https://a.example/rpc?t={time.time():.0f}", "fetch", f"id={n}") for n in range(30)]
    assert [polls.includes(request, idle=False, in_step=False) for request in requests] == [False] * 25 + [True] * 5
