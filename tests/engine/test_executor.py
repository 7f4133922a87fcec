import sqlite3
from itertools import pairwise

import pytest

import aci_sdk as aci
from aci_sdk.protocol import ActionIntent, ApprovalRequest, BrowserEvent, BrowserTrajectory, PolicyDecision
from tests.support.probes import eventually, in_page

BUTTON = "<button id=b onclick=\"fetch('/clicked')\">Go</button>"


def states(run, step):
    moves = [e.payload for e in run.events() if e.type == "action.state_changed"]
    return [move["state"] for move in moves if move["actionId"].endswith(f"_{step}")]


@pytest.fixture
def mixed_run(computer, show):
    """A run whose steps were allowed, approved, denied and failed."""
    button = show(BUTTON).find("button")
    replies = iter([True, False])
    me = computer.as_agent("All sorts", approve=lambda q: next(replies))
    me.hover(button)
    me.click(button)
    for target in (button, "ref_999"):
        with pytest.raises(aci.AciError):
            me.click(target)
    return me.finish("done")


def test_actions_go_through_the_published_states(mixed_run):
    checked, done = ["planned", "resolved", "policy_checked"], ["executing", "observed", "verified", "committed"]
    assert states(mixed_run, 1) == checked + done
    assert states(mixed_run, 2) == [*checked, "approval_pending", *done]
    assert states(mixed_run, 3) == [*checked, "approval_pending", "failed"]
    assert states(mixed_run, 4) == ["planned", "failed"]


def test_events_are_numbered_without_gaps_and_carry_valid_documents(mixed_run):
    events = mixed_run.events()
    assert [e.sequence for e in events] == list(range(1, len(events) + 1))
    assert (events[0].type, events[-1].type) == ("run.started", "run.completed")
    for event in events:
        assert BrowserEvent.parse(event.to_wire()) == event
        for key, schema in {"action": ActionIntent, "policy": PolicyDecision, "approval": ApprovalRequest}.items():
            assert key not in event.payload or schema.parse(event.payload[key])


def test_receipts_chain_and_the_trajectory_is_a_protocol_document(mixed_run):
    trajectory = BrowserTrajectory.parse(mixed_run.trajectory.to_wire())
    receipts = trajectory.receipts
    assert [r.outcome for r in receipts] == ["committed", "committed", "denied", "failed", "committed"]
    assert receipts[0].previous_receipt_id is None
    assert all(b.previous_receipt_id == a.receipt_id for a, b in pairwise(receipts))
    assert [step.status for step in trajectory.steps] == ["committed", "committed", "skipped", "failed"]
    assert trajectory.steps[1].observation_id == trajectory.observations[1].observation_id


def test_each_decision_is_audited_with_who_made_it(mixed_run):
    audit = aci.history().audit().query("run_id == @mixed_run.id")
    assert audit[["decision", "decided_by"]].values.tolist() == [
        ["allowed", "policy"],
        ["allowed", "callback"],
        ["denied", "callback"],
    ]


def test_the_audit_row_is_committed_before_the_click_reaches_the_page(computer, show, site, home):
    site.serve("/slow", delay=1)
    show("<button onclick=\"const r = new XMLHttpRequest(); r.open('GET', '/slow', false); r.send()\">Go</button>")
    run = computer.run("Click", agent=lambda c, g: c.click((20, 15)), ask="irreversible")
    eventually(lambda: site.count("/slow"))
    query = "SELECT audit.decision, status FROM audit JOIN steps USING (run_id, step) WHERE run_id = ?"
    assert sqlite3.connect(home / "journal.sqlite").execute(query, (run.id,)).fetchall() == [("allowed", "executing")]
    run.wait()


def test_an_action_whose_audit_row_cannot_be_written_does_not_run(computer, show, site, home):
    button = show(BUTTON).find("button")
    sqlite3.connect(home / "journal.sqlite").execute(
        "CREATE TRIGGER broken BEFORE INSERT ON audit BEGIN SELECT raise(ABORT, 'disk is full'); END"
    )
    with pytest.raises(aci.StoreError, match="disk is full"):
        computer.click(button)
    assert site.count("/clicked") == 0


@pytest.mark.parametrize(
    "change", ["b.outerHTML = b.outerHTML", "b.textContent = 'Stop'", "price.textContent = '$900'"]
)
def test_a_yes_is_void_if_what_was_shown_has_changed(computer, show, site, change):
    asked = []

    def approve(question):
        asked.append(question)
        in_page(computer, change)
        return len(asked) == 1

    x, y, *_ = show(f"<form onsubmit='return false'><p id=price>$9</p>{BUTTON}</form>").find("button").box
    run = computer.run("Click", agent=lambda c, g: c.click((x + 5, y + 5)), approve=approve).wait()
    assert (len(asked), site.count("/clicked"), run.end_reason) == (2, 0, "denied")


@pytest.mark.parametrize(
    "operate",
    [
        lambda me, page: me.click((page.find("button").box[0] + 5, page.find("button").box[1] + 5)),
        lambda me, page: me.type("x\n", into=page.find("textbox")),
        lambda me, page: me.press("KP_Enter"),
        lambda me, page: me.press("Tab") and me.press("Space"),
        lambda me, page: me.press("Tab") and me.type(" "),
        lambda me, page: me.press("Tab Space"),
    ],
)
def test_place_order_asks_however_it_is_reached(computer, show, site, operate):
    page = show("<form action=/order><input name=q autofocus><button><b>Place order</b></button></form>")
    with computer.as_agent("Order", ask="irreversible") as me, pytest.raises(aci.ActionDenied):
        operate(me, page)
    assert site.count("/order") == 0


@pytest.mark.parametrize(
    "url",
    ["file:///etc/hostname", "javascript:alert(1)", "view-source:about:blank", "chrome://version", "data:text/html,x"],
)
def test_an_agent_opens_only_web_pages_even_with_a_yes(computer, url):
    with computer.as_agent("Roam", approve=lambda q: True) as me:
        for go in (me.navigate, me.open_tab):
            with pytest.raises(aci.SiteNotAllowed):
                go(url)
    assert [tab.url for tab in computer.tabs()] == ["about:blank"]


def test_a_password_reaches_the_field_and_not_the_store(computer, show, home):
    field = show("<input id=f type=password aria-label=Password>").find("textbox")
    page = computer.type("hunter2", into=field)
    computer.press("z q x")
    with pytest.raises(aci.ActionFailed):
        computer.type("hunter2", into="ref_999")
    assert in_page(computer, "f.value") == "hunter2zqx"
    assert "hunter2" not in page.text
    stored = b"".join(path.read_bytes() for path in home.glob("journal.sqlite*"))
    assert b"Password" in stored
    assert b"hunter2" not in stored
    assert b"z q x" not in stored
