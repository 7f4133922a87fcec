import asyncio

import pytest

import aci_sdk as aci
from aci_sdk.plans.building import batch_plan
from tests.support.probes import eventually, in_page

FORM = """<h1>Form</h1><form action=/found><input id=q name=q value=old><input id=password type=password>
<select name=size><option>S<option>L</select><button id=go>Go</button></form>
<button class=twin>One</button><button class=twin>Two</button>
<button id=count onclick="fetch('/counted')">Count</button>
<button id=pay onclick="fetch('/paid', {method: 'POST'})">Place order</button>"""


def answering(*replies):
    def approve(question):
        approve.asked.append(question)
        return replies[len(approve.asked) - 1]

    approve.asked = []
    return approve


def test_a_selector_names_exactly_one_element(computer, show):
    page = show(FORM + "<p id=host></p><script>host.attachShadow({mode:'open'}).innerHTML='<b>deep</b>'</script>")
    go = page.find("button", "Go").ref
    assert [computer.locate(s) for s in ("#go", "//form/button", "xpath=(//button)[1]", "css=form button")] == [go] * 4
    assert computer.read(computer.locate("b")) == "deep"
    for selector, error, words in [
        (".twin", aci.ElementNotFound, '2 elements match.*button "One"'),
        ("#none", aci.ElementNotFound, "Nothing matches"),
        ("a[", aci.InvalidInput, "neither a CSS"),
    ]:
        with pytest.raises(error, match=words):
            computer.locate(selector)


def test_one_yes_runs_every_step_and_the_receipt_comes_first(computer, site, home):
    steps = [
        ("fill", "#q", "ket"),
        ("fill", "#password", "hunter22"),
        {"method": "type", "selector": "#q", "arguments": ["tle"]},
        ("selectOptionFromDropdown", "select", "L"),
        ("doubleClick", "#count"),
        ("press", "#q", "Enter"),
    ]
    run = computer.batch(steps, url=site.page(FORM))
    question = eventually(lambda: run.pending)
    assert f"6 steps on {site.host}" in question.summary and '\n1. fill #q "ket"\n' in question.summary
    assert (run.receipt.status, {step.status for step in run.receipt.steps}, site.hits) == (
        "dispatched",
        {"pending"},
        [],
    )
    run.approve()
    assert run.result() == 6
    eventually(lambda: "/found?q=kettle&size=L" in [hit.path for hit in site.hits] and site.count("/counted") == 2)
    assert (run.receipt.status, run.receipt.grant_id) == ("completed", question.id)
    assert not any(b"hunter22" in path.read_bytes() for path in home.glob("journal.sqlite*"))


def test_a_batch_halts_at_a_failure_or_a_no(computer, show, site):
    show(FORM)
    receipt = (
        computer.batch([("click", "#count"), ("click", "#gone"), ("click", "#count")], approve=answering(True))
        .wait()
        .receipt
    )
    assert (receipt.status, receipt.halted_at, site.count("/counted")) == ("completed_halted", 1, 1)
    assert [step.status for step in receipt.steps] == ["completed", "failed", "skipped"]
    assert "Nothing matches '#gone'" in receipt.steps[1].outcome

    assert computer.batch([("click", "#count")], approve=answering(False)).wait().receipt.status == "denied"
    approve = answering(True, False)
    receipt = computer.batch([("click", "#pay"), ("click", "#count")], approve=approve).wait().receipt
    assert [question.action_class for question in approve.asked] == ["risky", "irreversible"]
    assert [step.status for step in receipt.steps] == ["denied", "skipped"]
    assert (site.count("/paid"), site.count("/counted")) == (0, 1)


def test_a_batch_that_only_looks_around_asks_nothing(site):
    async def main():
        async with aci.AsyncComputer() as computer:
            url = site.page("<body style='height: 5000px'><p>Top</p>")
            run = await (await computer.batch([("hover", "p"), ("nextChunk", "body")], url=url, approve=answering()))
            assert (run.receipt.status, run.receipt.grant_id) == ("completed", None)
            assert in_page(computer, "scrollY") > 300

    asyncio.run(main())


def test_the_grant_stops_at_the_declared_sites(computer, site, other_site):
    away = other_site.page(FORM)
    start, steps = site.page(f"<a href='{away}'>Away</a>"), [("click", "a"), ("click", "#count")]
    with pytest.raises(aci.SiteNotAllowed):
        computer.batch(steps, url=start, approve=answering(True)).result()
    assert not other_site.hits
    computer.navigate(away)
    computer.navigate(start)
    approve = answering(True, False)
    computer.batch(steps, approve=approve).wait()
    assert approve.asked[1].target == 'button "Count"' and other_site.count("/counted") == 0


@pytest.mark.parametrize("selectors", [["#count", "#count"], ["#go"]])
def test_the_engine_holds_a_run_to_the_steps_that_were_shown(computer, show, selectors):
    async def agent(me, goal):
        await me._send(batch_plan([("click", "#count")], None, None))
        for selector in selectors:
            await me.click(await me.locate(selector))

    show(FORM)
    approve = answering(True, False)
    run = computer.run("Stray", agent, approve=approve).wait()
    assert run.end_reason == "denied" and [question.action for question in approve.asked] == ["plan", "click"]
    assert len(run.to_frame().query("kind == 'click' and status == 'committed'")) == len(selectors) - 1


def test_a_bad_batch_is_refused_before_it_starts(computer):
    for steps, options, words in [
        ([], {}, "one or more"),
        ([("click", "a")] * 51, {}, "at most 50"),
        ([("evaluate", "a")], {}, r"steps\[0\].method"),
        ([("fill", "a")], {}, "takes one argument"),
        ([("press", "a", "NoSuchKey")], {}, "NoSuchKey"),
        ([("hover", "a")], {"url": "file:///tmp/a"}, "http or https"),
    ]:
        with pytest.raises(aci.InvalidInput, match=words):
            computer.batch(steps, **options)
    assert aci.history().runs().empty


def test_typing_a_secret_does_not_end_the_grant(site):
    with aci.Computer(secrets={"pw": aci.Secret("hunter22", sites=site.host)}) as computer:
        steps = [("fill", "#password", "{{pw}}"), ("click", "#count")]
        assert computer.batch(steps, url=site.page(FORM), approve=answering(True)).result() == 2
        assert in_page(computer, "password.value") == "hunter22" and site.count("/counted") == 1


@pytest.mark.parametrize("approved", [True, False])
def test_a_plain_password_is_shown_to_the_approver_and_never_stored(computer, site, home, approved):
    url = site.page("<input id=a type=password><input id=b type=password>")
    for start, plan, typed in [
        (computer.batch, [("fill", "#a", "tango-77"), ("press", "#b", "z q x j")], ["tango-77", "zqxj"]),
        (
            computer.run_code,
            "/'/; await page.fill('#a', 'x-ray'); await page.fill('#b', `${90817}`)",
            ["x-ray", "90817"],
        ),
    ]:
        run = start(plan, url=url)
        assert typed[0] in eventually(lambda run=run: run.pending).summary
        run.approve() if approved else run.deny()
        assert run.wait().receipt.status == ("completed" if approved else "denied")
        assert not approved or in_page(computer, "[a.value, b.value]") == typed
    stored = b"".join(path.read_bytes() for path in home.glob("journal.sqlite*"))
    assert b"fill #a" in stored
    assert [text for text in (b"tango-77", b"z q x j", b"x-ray", b"${90817}") if text in stored] == []
