import pytest

import aci_sdk as aci
from aci_sdk.protocol import PolicyDecision
from aci_sdk.safety import grants
from tests.support.probes import eventually, in_page

BUTTONS = "<button id=b onclick=\"fetch('/go')\">Go</button><button onclick=\"fetch('/order')\">Place order</button>"
RULING = PolicyDecision(decision="deny", policy_id="office-hours", reason="It is too late.", risk="high")


def says(opinion):
    return lambda proposal: opinion


async def denies_later(proposal):
    return "deny"


def broken(proposal):
    raise KeyError("oops")


@pytest.fixture
def attempt(computer, show, site):
    """Click a button under some policies. Gives whether it asked, whether it ran, and the audit row."""
    page = show(BUTTONS)

    def attempt(name, policies, ask="risky"):
        asked, before = [], len(site.hits)
        click = lambda me, goal: me.click(page.find("button", name))  # noqa: E731
        run = computer.run("Click", agent=click, policies=policies, ask=ask, approve=lambda q: not asked.append(q))
        run.wait()
        [row] = aci.history().audit().query("run_id == @run.id").itertuples()
        assert len(run.to_frame()) == 1
        return len(asked), len(site.hits) - before, row

    return attempt


def test_the_strictest_policy_wins_and_an_allow_lifts_only_the_question_about_a_risky_action(attempt):
    for name, opinions, ask, asked, ran in [
        ("Go", [None], "risky", 1, 1),
        ("Go", ["allow", None], "risky", 0, 1),
        ("Go", ["allow", "ask"], "irreversible", 1, 1),
        ("Go", ["ask", "deny", "allow"], "irreversible", 0, 0),
        ("Place order", ["allow"], "irreversible", 1, 1),
    ]:
        assert attempt(name, map(says, opinions), ask)[:2] == (asked, ran), opinions


def test_a_denial_is_audited_with_the_policy_and_its_reason(attempt):
    for policy, rule, reason in [
        (says(RULING), "office-hours", "It is too late."),
        (says(RULING.to_wire()), "office-hours", "It is too late."),
        (denies_later, "denies_later", "said 'deny'"),
        (broken, "broken", "KeyError('oops')"),
        (says(True), "<lambda>", "said True"),
        (says({"decision": "allow"}), "<lambda>", "raised"),
    ]:
        asked, ran, row = attempt("Go", policy)
        assert (asked, ran, row.decision, row.decided_by, row.rule) == (0, 0, "denied", "policy", rule)
        assert reason in row.reason


def test_a_computers_policies_bind_its_runs_and_its_capability_but_not_its_owner(site, other_site):
    def no_go(proposal):
        return "deny" if proposal.target == 'button "Go"' else "allow"

    with aci.Computer(policies=no_go, allowed_sites=site.host) as computer:
        go = computer.navigate(site.page(BUTTONS)).find("button", "Go")
        with computer.as_agent("Click", policies=says("allow")) as me:
            with pytest.raises(aci.ActionDenied, match="no_go"):
                me.click(go)
            with pytest.raises(aci.SiteNotAllowed):
                me.navigate(other_site.url)
        tool = aci.ComputerUseCapability(computer, approve=says(True), display_width_px=1280, display_height_px=720)
        assert "no_go" in tool.get_tool().execute({"action": "left_click", "coordinate": [20, 15]})
        assert (site.count("/go"), other_site.hits) == (0, [])
        computer.click(go)
        assert site.count("/go") == 1


def test_a_target_that_changes_during_its_review_is_reviewed_again(computer, show, site):
    def only_go(proposal):
        in_page(computer, "b.textContent = 'Stop'")
        return "allow" if proposal.element.name == "Go" else "deny"

    show(BUTTONS)
    run = computer.run("Click", agent=lambda me, goal: me.click((20, 15)), policies=only_go).wait()
    assert (run.end_reason, site.count("/go")) == ("denied", 0)


def test_a_policy_must_be_a_function(computer):
    with pytest.raises(aci.InvalidInput, match="A policy is a function"):
        computer.as_agent("Click", policies="deny")


def test_trusting_a_site_spares_its_risky_questions_and_no_others(computer, show, site, other_site):
    computer.navigate(other_site.page(BUTTONS))
    page = show(BUTTONS + f"<a href={other_site.url}/page0>Out</a>")

    def agent(me, goal):
        for name in ("Go", "Go", "Place order"):
            me.click(page.find("button", name))
        me.click(me.click(page.find("link")).find("button", "Go"))

    run, asked = computer.run("Click", agent=agent), []
    for _ in range(3):
        question = eventually(lambda: run.pending)
        asked.append((question.element.name, question.url.startswith(site.url)))
        run.approve(question, trust_site=True)
    assert asked == [("Go", True), ("Place order", True), ("Go", False)]
    assert (run.wait(20).state, site.count("/go")) == ("completed", 2)


def test_a_yes_that_is_not_used_in_time_asks_again_and_a_late_answer_is_refused(computer, show, site, monkeypatch):
    go = show(BUTTONS).find("button", "Go")
    run = computer.run("Click", agent=lambda me, goal: me.click(go))
    first = eventually(lambda: run.pending)
    monkeypatch.setattr(grants, "GRANT_SECONDS", 0.01)
    run.pause()
    run.approve(first)
    eventually(lambda: run.to_frame().status[0] == "cancelled")
    run.resume()
    assert eventually(lambda: run.pending).id != first.id
    with pytest.raises(aci.NotFound):
        run.approve(first)
    run.stop()
    assert site.count("/go") == 0
