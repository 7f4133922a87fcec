import json
from contextlib import aclosing, closing
from pathlib import Path

import pytest
from typer.testing import CliRunner
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect
from websockets.sync.server import serve

import aci_sdk as aci
from aci_sdk.cli import app
from aci_sdk.providers.extension import pairing
from aci_sdk.providers.extension.folder import ORIGIN
from aci_sdk.threads import in_thread, submit
from tests.support.own_chrome import OwnChrome, full_browser, waiting_computer
from tests.support.probes import eventually, provider_of
from tests.support.secret_keeping import check_secrets


@pytest.fixture(scope="module")
def chrome():
    if not full_browser():
        pytest.skip("Extensions need full Chromium, and only the headless shell is installed.")
    with closing(OwnChrome(full_browser())) as chrome:
        yield chrome


def test_a_shared_tab_does_all_that_it_advertises(chrome):
    table = aci.check_provider(lambda: chrome.share()[1])
    assert set(table.index[table.result != "passed"]) == {"tabs", "files.download"}, table.to_dict()
    assert "failed" not in set(table.result), table.to_dict()


def test_a_shared_tab_keeps_secrets(chrome, site, other_site):
    check_secrets(lambda **options: chrome.share(**options)[1], site, other_site)


def test_an_agent_in_a_shared_tab_is_gated_until_the_person_stops_sharing(chrome, site, other_site):
    inner = other_site.page("<button onclick=\"fetch('/inner')\">Inner</button>")
    file = site.serve("/file", "mine", headers={"Content-Disposition": "attachment; filename=mine.txt"})
    html = f"""<form method=post action=/order><button>Place order</button></form> <iframe src={inner}></iframe>
        <a href={file}>Save</a> <a href=/away target=_blank>Away</a> <a href={other_site.url}/private>Private</a>
        <p id=clock>Tick</p><script>setInterval(() => clock.style.background = "hsl(" + Date.now() % 360 + " 50% 50%)", 500)</script>"""
    tab, computer = chrome.share()
    page = computer.navigate(site.page(html))
    computer.click(computer.observe().find("button", "Inner"))
    assert other_site.count("/inner") == 1
    assert "its own downloads folder" in computer.click(page.find("link", "Save")).notes[0]
    assert eventually((chrome.downloads / "mine.txt").exists)
    assert "not shared" in computer.click(page.find("link", "Away")).notes[0]
    assert [listed.url for listed in computer.tabs()] == [page.url]
    for refused in (computer.open_tab, computer.close_tab, computer.storage_state):
        with pytest.raises(aci.Unsupported):
            refused()
    with pytest.raises(aci.Unsupported):
        computer.run("Look", agent=print, allowed_sites=[site.host])

    async def two_frames():
        async with aclosing(provider_of(computer).frames()) as frames:
            return {(await anext(frames)).picture.open().size for _ in range(2)}

    assert submit(two_frames()).result(30) == {computer.size}

    def click(name, yes):
        agent = lambda me, goal: me.click(me.observe().find(name=name)).url  # noqa: E731
        return computer.run(name, agent=agent, ask="irreversible", approve=lambda _: yes).wait()

    for name in ("Private", "Place order"):
        with pytest.raises(aci.ActionDenied):
            click(name, False).result()
    assert other_site.count("/private") == site.count("/order") == 0
    run = click("Place order", True)
    assert (run.result(), run.trajectory.provider, site.count("/order")) == (f"{site.url}/order", "extension-tab", 1)

    with chrome.popup() as popup:
        chrome.evaluate(popup, "document.getElementById('stop').click()")
        eventually(lambda: chrome.evaluate(popup, "sharing.hidden"))
    for _ in range(2):
        with pytest.raises(aci.AciError, match="Sharing was stopped"):
            computer.navigate(site.url + "/late")
    assert chrome.evaluate(tab, "location.pathname") == "/order"
    computer.close()


def test_only_the_extension_with_the_code_pairs_and_only_once(chrome, site):
    tab = chrome.open(site.page("<title>Mine</title>"))
    code, opening = waiting_computer()
    address = f"ws://127.0.0.1:{code.split('-')[0]}"
    for origin in (None, site.url, "chrome-extension://" + "a" * 32):
        with pytest.raises(InvalidStatus, match="403"):
            connect(address, origin=origin, proxy=None)
    with connect(address, origin=ORIGIN, proxy=None) as unpaired, pytest.raises(ConnectionClosed):
        unpaired.recv(10), unpaired.send("a guess"), unpaired.recv(10)
    with chrome.popup() as popup:
        assert "not a pairing code" in chrome.enter(popup, "hello", "Mine")
        assert "No computer is waiting" in chrome.enter(popup, code[:-19] + "AAAA-AAAA-AAAA-AAAA", "Mine")
        assert not opening.done()
        assert chrome.enter(popup, f" {code.lower()} ", "Mine") == "sharing"
    with opening.result(30) as computer:
        assert computer.observe().title == "Mine"
        with pytest.raises(ConnectionRefusedError):
            connect(address, origin=ORIGIN, proxy=None)
        chrome.close_tab(tab)
        eventually(lambda: not any(url.startswith(site.url) for url in chrome.urls()))
        with pytest.raises(aci.AciError, match="shared tab was closed"):
            computer.observe()


def test_the_extension_obeys_no_server_that_lacks_the_code(chrome, site):
    tab, heard = chrome.open(site.page("<title>Kept</title>")), []

    def impostor(socket):
        socket.send("a nonce")
        heard.append(socket.recv())
        socket.send(heard[0].split()[1])
        socket.send(json.dumps({"id": 1, "method": "Runtime.evaluate", "params": {"expression": "document.title = 1"}}))

    with serve(impostor, "127.0.0.1", 0) as server, chrome.popup() as popup:
        in_thread(server.serve_forever, "impostor")
        code = f"{server.socket.getsockname()[1]}-ABCD-ABCD-ABCD-ABCD"
        assert "No computer is waiting" in chrome.enter(popup, code, "Kept")
    assert "ABCD" not in heard[0]
    assert chrome.evaluate(tab, "document.title") == "Kept"


def test_with_nobody_to_pair_it_says_what_to_do_and_gives_up(monkeypatch, capsys):
    monkeypatch.setattr(pairing, "WAIT_SECONDS", 0.05)
    with pytest.raises(aci.SetupError, match="No tab was shared within"):
        aci.Computer(provider="extension-tab")
    folder = CliRunner().invoke(app, ["extension"]).output.strip()
    assert folder in capsys.readouterr().err
    assert Path(folder, "manifest.json").is_file()


@pytest.mark.parametrize("option", [{"allowed_sites": ["a.example"]}, {"ask": "writes"}, {"viewport": (800, 600)}])
def test_what_a_shared_tab_cannot_enforce_is_refused_before_pairing(option):
    with pytest.raises(aci.Unsupported, match=next(iter(option))):
        aci.Computer(provider="extension-tab", **option)
