import os
from contextlib import suppress

import pytest

import aci_sdk as aci
from aci_sdk.backend import WebRequest
from aci_sdk.safety.writes import is_telemetry, is_write
from tests.providers.test_published import MyProvider
from tests.support.doors import SPOT, Approver, button, form, link, through, use_browser
from tests.support.probes import eventually, in_page

POST = "fetch('/save', {method: 'POST', body: 'n=1'})"
WRITES = {
    "form": form("/save"),
    "form into a frame": form("/save", "method=post target=f") + "<iframe name=f></iframe>",
    "form into a tab": form("/save", "method=post target=_blank"),
    "fetch": button(POST),
    "keepalive": button("fetch('/save', {method: 'POST', body: 'n=1', keepalive: true})"),
    "xhr": button("x = new XMLHttpRequest; x.open('POST', '/save'); x.send('n=1')"),
}


@pytest.fixture
def computer(request, monkeypatch):
    use_browser(monkeypatch, getattr(request, "param", "one process"))
    with aci.Computer(ask="writes") as computer:
        yield computer


def writes(site):
    return [f"{hit.method} {hit.path}" for hit in site.hits if hit.method != "GET"]


@pytest.mark.parametrize("computer", ["one process", "full Chromium"], indirect=True)
def test_a_write_is_held_and_leaves_once_after_a_yes(computer, show, site):
    for name, html in WRITES.items():
        site.hits.clear()
        show(html)
        with computer.as_agent("Save", approve=(approve := Approver(False, True))) as me:
            with pytest.raises(aci.ActionDenied, match="POST"):
                me.click(SPOT)
            assert writes(site) == [], name
            me.click(SPOT)
        assert approve.requests == [f"POST {site.url}/save"] * 2, name
        assert eventually(lambda: [hit.body for hit in site.hits if hit.method == "POST"]) == ["n=1"], name


@pytest.mark.parametrize("door", ["run", "call_tool", "execute", "capability"])
def test_a_denied_write_leaves_by_no_door(computer, show, site, door):
    show(form("/save"))
    assert "Denied" in through(door, computer, Approver(False))
    assert writes(site) == []


@pytest.mark.parametrize("kind", ["form", "fetch"])
def test_stopping_drops_what_is_held_and_frees_the_page(computer, show, site, kind):
    show(WRITES[kind])
    run = computer.run("Save", agent=lambda me, _: me.click(SPOT))
    assert eventually(lambda: run.pending).screenshot.size == (1280, 720)
    with aci.Computer(allowed_sites=site.host) as second:  # which changes what the shared browser intercepts
        second.navigate(site.url)
    run.stop()
    assert computer.observe().find("button", "Go")
    assert writes(site) == []
    computer.click(SPOT)
    assert writes(site) == ["POST /save"]


def test_each_of_several_writes_is_asked_about(computer, show, site):
    remove = "fetch('/item/' + n, {method: 'DELETE'})"
    for script in (
        f"for (const n of [1, 2, 3]) {remove}",
        f"(async () => {{ for (const n of [1, 2, 3]) await {remove} }})()",
    ):
        site.hits.clear()
        show(button(script))
        assert "Denied" in through("as_agent", computer, approve := Approver(True, True, False))
        assert sorted(approve.requests) == [f"DELETE {site.url}/item/{n}" for n in (1, 2, 3)]
        eventually(lambda: len(writes(site)) >= 2)
        assert sorted(writes(site)) == sorted(request.replace(site.url, "") for request in approve.requests[:2])


def test_a_download_that_needs_a_write_returns_its_file_after_the_yes(computer, show, site):
    show(form(site.serve("/export", "a,b", headers={"Content-Disposition": "attachment; filename=a.csv"})))
    with computer.as_agent("Export", approve=Approver(True)) as me:
        assert me.download(SPOT).read_text() == "a,b"
    assert writes(site) == ["POST /export"]


def test_browsing_past_analytics_asks_nothing(computer, show, site):
    tracking = "<script>navigator.sendBeacon('/b', 'x'); fetch('/g/collect', {method: 'POST'})</script>"
    search = site.page(tracking + form("/results", "method=get"))
    show(link(search, "ping=/ping"))
    with computer.as_agent("Browse", approve=(approve := Approver(False))) as me:
        me.click(SPOT)
        assert "/results" in me.click(SPOT).url
    assert (approve.questions, writes(site)) == ([], [])


def test_a_poll_is_dropped_while_a_real_write_to_its_address_is_asked_about(computer, show, site):
    show(button("fetch('/api', {method: 'POST', body: 'save'})"))
    with computer.as_agent("Save", approve=(approve := Approver(True))) as me:
        in_page(computer, "setInterval(() => fetch('/api', {method: 'POST', body: 'poll ' + Date.now()}), 30)")
        for _ in range(2):
            eventually(lambda: any("by itself" in note for note in me.observe().notes))
        me.click(SPOT)
        assert (len(approve.questions), [hit.body for hit in site.hits if hit.method == "POST"]) == (1, ["save"])


def test_a_dropped_write_of_the_pages_own_does_not_silence_the_save_button(computer, show, site):
    show(button(POST))
    with computer.as_agent("Save", approve=Approver(True)) as me:
        in_page(computer, f"void {POST}.catch(() => {{}})")
        eventually(lambda: any("by itself" in note for note in me.observe().notes))
        me.click(SPOT)
    assert writes(site) == ["POST /save"]


def test_a_long_poll_asks_once(computer, show, site):
    show(button("(function poll() { fetch('/poll?' + Date.now(), {method: 'POST'}).then(poll) })()"))
    through("as_agent", computer, approve := Approver(True, False))
    assert len(approve.questions) == len(writes(site)) == 1


def test_a_yes_covers_the_writes_of_a_click_but_not_of_an_opened_page(computer, site):
    url = site.page(f"<script>{POST}</script>" + form("/order").replace(">Go<", ">Place order<"))
    with computer.as_agent("Buy", approve=(approve := Approver(True, False, True))) as me:
        with pytest.raises(aci.ActionDenied):
            me.navigate(url)
        me.click(SPOT)
    assert ([q.action for q in approve.questions], writes(site)) == (["navigate", "request", "click"], ["POST /order"])


@pytest.mark.parametrize(
    ("body", "write"),
    [
        ('{"query": "{ me }"}', False),
        ('{"query": "query A { a } mutation B { b }"}', True),
        ('{"id": 1}', True),
        ("", True),
    ],
)
def test_graphql_is_a_read_only_when_it_plainly_is(body, write):
    assert is_write(WebRequest("POST", "https://a.example/graphql", "fetch", body)) is write


@pytest.mark.parametrize(
    "option",
    [{"ask": "writes"}, {"allowed_sites": "a.example"}, {"secrets": {"pw": aci.Secret("hunter2", "a.example")}}],
)
def test_a_provider_that_cannot_enforce_an_option_refuses_it(option):
    with pytest.raises(aci.Unsupported, match=next(iter(option))):
        aci.Computer(provider=MyProvider(), **option)


def test_such_a_provider_refuses_them_for_a_run_too():
    with aci.Computer(provider=MyProvider()) as computer:
        computer.observe()
        for option in ({"ask": "writes"}, {"allowed_sites": "a.example"}):
            with pytest.raises(aci.Unsupported, match=next(iter(option))):
                computer.as_agent("Look", **option)


def test_a_write_that_blocks_its_page_is_asked_about_and_the_page_lives(computer, show, site):
    show(button("x = new XMLHttpRequest; x.open('POST', '/save', false); x.send(); this.innerText = 'Saved'"))
    with computer.as_agent("Save", approve=Approver(False, True)) as me:
        with pytest.raises(aci.ActionDenied, match="POST"):
            me.click(SPOT)
        assert writes(site) == []
        assert me.click(SPOT).find("button", "Saved")
    assert writes(site) == ["POST /save"]


def test_a_write_to_the_pages_own_site_is_not_taken_for_analytics_by_its_host_name():
    save = WebRequest("POST", "https://metrics.example.com/api/save", "fetch")
    assert not is_telemetry(save, "https://metrics.example.com/dashboard")
    assert is_telemetry(save, "https://shop.example.com/")
    assert is_telemetry(save._replace(url="https://shop.example.com/collect"), "https://shop.example.com/")


@pytest.mark.parametrize("sender", ["page", "worker"])
def test_a_page_opened_before_the_browsers_first_run_has_its_writes_held(site, monkeypatch, sender):
    # An argument of its own gives it a browser of its own, in which nothing has been intercepted yet.
    monkeypatch.setenv("ACI_BROWSER_ARGS", f"{os.environ['ACI_BROWSER_ARGS']} --first-run-of={sender}")
    site.serve("/worker.js", f"onmessage = () => {POST}; postMessage(0)", headers={"Content-Type": "text/javascript"})
    worker = "<script>w = new Worker('/worker.js'); w.onmessage = () => document.body.append('Ready')</script>"
    with aci.Computer() as computer:
        computer.navigate(site.page(button(POST if sender == "page" else "w.postMessage(0)") + worker))
        computer.wait(text="Ready")
        with computer.as_agent("Save", ask="writes", approve=Approver(False)) as me, suppress(aci.ActionDenied):
            me.click(SPOT)
            me.wait(0.3)
    assert writes(site) == []
