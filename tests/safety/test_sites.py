import json
import socket

import pytest

import aci_sdk as aci
from aci_sdk.safety.sites import Sites
from tests.support.interfaces import SPOT, Approver, button, every_interface, form, link, through, use_browser
from tests.support.probes import eventually, in_page

REFUSAL = "is not among the allowed sites"


@pytest.fixture
def computer(request, monkeypatch, site):
    kind = getattr(request, "param", "one process")
    use_browser(monkeypatch, kind)
    with aci.Computer(allowed_sites=[site.host, "*.a.test"], profile="me" if kind == "a profile" else None) as computer:
        yield computer


def redirect(site, to, status=302):
    return site.serve(f"/hop{len(site.routes)}", status=status, headers={"Location": to})


def told(computer, move):
    """Why the move was refused, as its error or the notes of the pages that follow say it."""
    try:
        notes = list(move().notes)
    except aci.SiteNotAllowed as error:
        return str(error)
    return eventually(lambda: notes.extend(computer.observe().notes) or [n for n in notes if REFUSAL in n], 5)[0]


@pytest.mark.parametrize(
    "typed", ["Example.com", "http://example.com/", "*.example.com", " example.com. ", ["example.com", ".EXAMPLE.com"]]
)
def test_a_list_as_people_type_it_means_the_clean_one(typed):
    assert Sites.parse(typed).names == ("example.com",)


@pytest.mark.parametrize(
    ("typed", "cause"), [("a.example/shop", "has a path"), ([], "empty"), ("*", "not a site"), ([3], "host name")]
)
def test_a_bad_list_is_refused_with_its_cause(typed, cause):
    with pytest.raises(aci.InvalidInput, match=cause):
        aci.Computer(allowed_sites=typed)


def test_a_site_given_with_https_is_not_allowed_over_http():
    sites = Sites.parse(["HTTPS://a.example/", "http://b.example"])
    assert Sites.parse(sites.names) == sites
    for url in ["https://a.example", "wss://x.a.example:8443", "blob:https://a.example/1", "https://b.example"]:
        assert sites.allows(url), url
    for url in ["http://a.example", "ws://a.example", "http://a.example:443", "blob:http://a.example/1"]:
        assert sites.forbids(url), url
    assert sites.narrowed(["x.a.example", "b.example"]).names == ("https://x.a.example", "b.example")


def test_neither_a_page_nor_a_secret_goes_over_http_to_a_site_given_with_https(site):
    secure = f"https://{site.host}"
    with aci.Computer(secrets={"pw": aci.Secret("hunter2hunter2", secure)}) as computer:
        field = computer.navigate(site.page("<input>")).find("textbox")
        with pytest.raises(aci.SiteNotAllowed, match=f"is for {secure}, not http://{site.host}"):
            computer.type("{{pw}}", into=field)
        with pytest.raises(aci.SiteNotAllowed, match=f"http://{site.host} {REFUSAL}"):
            computer.as_agent("Open it", allowed_sites=secure).navigate(site.url + "/plain")
    assert site.count("/plain") == 0


def test_hosts_match_by_label_as_the_browser_reads_them():
    sites = Sites.parse(["a.example", "bücher.example", "b.example:8080"])
    for host in ["user:pw@a.example", "x.y.A.example.:81", "xn--bcher-kva.example", "BÜCHER.example", "b.example:8080"]:
        assert sites.allows(f"http://{host}/"), host
    for host in [
        "a.example:pw@c.example",
        "a.example.c.example",
        "evil-a.example",
        "c.example\\@a.example",
        "b.example",
    ]:
        assert sites.forbids(f"http://{host}/"), host


@pytest.mark.parametrize("computer", ["one process", "full Chromium", "a profile"], indirect=True)
def test_no_way_of_leaving_reaches_another_site(computer, show, site, other_site):
    away = other_site.url + "/away"

    def framing(html):
        """A frame from another allowed site, which full Chromium gives a process of its own."""
        return f"<iframe src={site.page(html).replace('127.0.0.1', 'x.a.test')}></iframe>"

    ways = {
        "link": link(away),
        "two redirects": link(redirect(site, redirect(site, away))),
        "form": form(away),
        "form and 307": form(redirect(site, away, 307)),
        "form into a frame": form(away, "method=post target=f") + "<iframe name=f></iframe>",
        "popup": button(f"window.open('{away}')"),
        "new tab by redirect": link(redirect(site, away), "target=_blank"),
        "meta refresh": link(site.page(f"<meta http-equiv=refresh content='0;url={away}'>")),
        "refresh header": link(site.page("", headers={"Refresh": f"0;url={away}"})),
        "frame": link(site.page(f"<iframe src={away}></iframe>")),
        "frame in a frame": link(site.page(framing(f"<iframe src={away}></iframe>"))),
        "frame that leaves": link(site.page(framing(f"<script>location = {away!r}</script>"))),
    }
    for name, html in ways.items():
        show(html)
        assert other_site.host in told(computer, lambda: computer.click(SPOT)), name
        assert other_site.hits == [], name
        assert not any(other_site.host in tab.url for tab in computer.tabs()), name


@every_interface
def test_the_list_holds_at_every_interface(computer, show, site, other_site, interface):
    show(link(redirect(site, other_site.url)))
    assert REFUSAL in through(interface, computer, Approver(True))
    assert other_site.hits == []
    assert aci.history().audit().iloc[-1][["decision", "rule"]].tolist() == ["denied", "allowed_sites"]


def test_a_download_cannot_come_from_another_site(computer, show, site, other_site):
    file = other_site.serve("/file", "a,b", headers={"Content-Disposition": "attachment"})
    for url in (file, redirect(site, file)):
        show(link(url, "download"))
        for source in ({"url": url}, {"target": SPOT}):
            with pytest.raises(aci.SiteNotAllowed):
                computer.download(**source, seconds=60)
            assert other_site.hits == [], source


def test_a_service_worker_cannot_lead_away(computer, show, site, other_site):
    worker = f"""onactivate = e => e.waitUntil(clients.claim()); onmessage = e => e.source.navigate('{other_site.url}');
        onfetch = e => {{ if (e.request.url.endsWith('/out')) e.respondWith(Response.redirect('{other_site.url}')) }}"""
    site.serve("/worker.js", worker, headers={"Content-Type": "text/javascript"})
    for html in (link("/out"), button("navigator.serviceWorker.controller.postMessage(1)")):
        show(html + "<script>navigator.serviceWorker.register('/worker.js')</script>")
        eventually(lambda: in_page(computer, "!!navigator.serviceWorker.controller"))
        assert other_site.host in told(computer, lambda: computer.click(SPOT))
        assert other_site.hits == []


@pytest.mark.parametrize("computer", ["one process", "full Chromium"], indirect=True)
def test_speculation_rules_fetch_nothing_from_another_site(computer, show, site, other_site):
    rules = json.dumps({kind: [{"urls": [other_site.url + "/next"]}] for kind in ("prefetch", "prerender")})
    site.serve("/rules", rules, headers={"Content-Type": "application/speculationrules+json"})
    for html, headers in [
        (f"<script type=speculationrules>{rules}</script>", {}),
        ("", {"Speculation-Rules": '"/rules"'}),
    ]:
        show(link(other_site.url + "/next") + html, headers=headers)
        computer.wait(0.2)
        with pytest.raises(aci.SiteNotAllowed):
            computer.click(SPOT)
        assert other_site.hits == [], headers


def test_a_run_narrows_the_list_and_cannot_go_back_beyond_it(site, other_site):
    with aci.Computer(allowed_sites=[site.host, other_site.host]) as computer:
        with pytest.raises(aci.InvalidInput, match="only narrow"):
            computer.as_agent("Roam", allowed_sites=["127.0.0.1"])
        computer.navigate(other_site.page(button("fetch('/clicked')")))
        with computer.as_agent("Stay", allowed_sites=site.host, approve=(approve := Approver(True))) as me:
            with pytest.raises(aci.SiteNotAllowed):
                me.click(SPOT)
            me.navigate(site.url)
            assert approve.questions == []
            with pytest.raises(aci.SiteNotAllowed):
                me.navigate("back")
            assert other_site.host not in me.observe().url
        assert len(other_site.hits) == 1
        assert other_site.host in computer.navigate(other_site.url).url


def test_computers_in_one_browser_keep_their_own_lists(computer, site, other_site):
    with aci.Computer(allowed_sites=other_site.host) as second, aci.Computer() as free:
        for one, home, away in [(computer, site, other_site), (second, other_site, site)]:
            one.navigate(home.page(f"<iframe src=/mine></iframe><iframe src={away.url}/theirs></iframe>"))
            assert (home.count("/mine"), away.count("/theirs")) == (1, 0)
        free.navigate(
            site.page(f"<iframe src={other_site.url}/free></iframe>" + button(f"window.open('{other_site.url}/free')"))
        )
        free.click(SPOT)
        assert other_site.count("/free") == 2


@pytest.mark.parametrize("strict", [False, True])
def test_other_sites_resources_load_unless_strict(site, other_site, strict):
    script = f"""Promise.allSettled([fetch('{other_site.url}/fetch'),
        new Promise(end => Object.assign(new Image, {{onerror: end, src: '{other_site.url}/image'}})),
        new Promise(end => new WebSocket('ws://{other_site.host}/socket').onclose = end)])"""
    with aci.Computer(allowed_sites=site.host, strict_sites=strict) as computer:
        assert "Home" in computer.navigate(site.page("Home")).text
        in_page(computer, script)
    assert {hit.path for hit in other_site.hits} == (set() if strict else {"/fetch", "/image", "/socket"})


def test_an_agent_opens_only_web_pages_and_no_forbidden_name_is_looked_up(computer, tmp_path, monkeypatch):
    looked_up = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *_: looked_up.append(host) or [])
    with computer.as_agent("Roam", approve=Approver(True)) as me:
        for url in [tmp_path.as_uri(), "chrome://version", "view-source:about:blank", "javascript:void(0)", "data:,x"]:
            for move in (me.navigate, me.open_tab):
                with pytest.raises(aci.SiteNotAllowed, match="only http"):
                    move(url)
        with pytest.raises(aci.SiteNotAllowed):
            me.navigate("http://message.example.com")
    assert looked_up == []
