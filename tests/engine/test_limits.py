import socket
import threading
from contextlib import suppress

import pytest

import aci_sdk as aci
from aci_sdk.providers.cdp import provider as cdp
from aci_sdk.providers.playwright import downloads, provider as playwright
from tests.support.probes import eventually


@pytest.fixture
def endless_file():
    """Serves a file that never ends. Gives its address, and an event for when the browser hangs up."""
    with socket.create_server(("127.0.0.1", 0)) as server:

        def start(header):
            hung_up = threading.Event()

            def serve():
                with suppress(OSError), server.accept()[0] as connection:
                    connection.recv(65536)
                    connection.sendall(f"HTTP/1.1 200 OK\r\nContent-Disposition: attachment\r\n{header}\r\n".encode())
                    while not hung_up.wait(0.01):
                        connection.sendall(bytes(20_000))
                hung_up.set()

            threading.Thread(target=serve, daemon=True).start()
            return f"http://127.0.0.1:{server.getsockname()[1]}/big.bin", hung_up

        yield start


def test_input_past_a_limit_is_refused_before_anything_is_recorded(computer):
    for act, limit in [
        (lambda: computer.type("x" * 100_001), "100000"),
        (lambda: computer.navigate("http://127.0.0.1/" + "x" * 100_000), "100000"),
        (lambda: computer.as_agent("x" * 100_001), "100000"),
        (lambda: computer.press("a " * 2501), "5,000"),
        (lambda: computer.wait(301), "300"),
    ]:
        with pytest.raises(aci.InvalidInput, match=limit) as refusal:
            act()
        assert len(str(refusal.value)) < 500
    assert aci.history().steps().empty


def test_neither_an_action_nor_a_page_opens_a_tab_past_the_limit(computer, show, site, monkeypatch):
    for module in (cdp, playwright):
        monkeypatch.setattr(module, "MAX_TABS", 2)
    computer.open_tab()
    button = show(f"<button onclick=\"window.open('{site.page('Popup')}')\">Open</button>").find("button")
    with pytest.raises(aci.ActionFailed, match="at most 2 tabs"):
        computer.open_tab()
    assert "at most 2" in " ".join(computer.click(button).notes + computer.observe().notes)
    assert len(computer.tabs()) == 2


def test_a_run_fails_at_its_step_limit_without_taking_the_step(computer, site):
    def agent(me, goal):
        while True:
            me.navigate(site.url + "/again")

    run = computer.run("Loop", agent=agent, allowed_sites=site.host, max_steps=2).wait()
    assert (run.state, run.end_reason, site.count("/again")) == ("failed", "max_steps", 2)
    for same in (run, aci.history().run(run.id)):
        with pytest.raises(aci.LimitReached) as caught:
            same.result()
        assert caught.value.limit == "max_steps"


@pytest.mark.parametrize("profile", [None, "work"])
def test_a_download_that_declares_too_much_is_cancelled_at_its_start(endless_file, tmp_path, profile):
    url, hung_up = endless_file(f"Content-Length: {downloads.MAX_BYTES + 1}\r\n")
    with aci.Computer(downloads=tmp_path / "files", profile=profile) as computer:
        with pytest.raises(aci.ActionFailed, match="larger than the limit of 10,000,000,000 bytes"):
            computer.download(url=url)
        assert hung_up.wait(20)
    assert list(tmp_path.glob("files/*")) == []


def test_a_download_of_unknown_size_is_cancelled_when_it_passes_the_limit(computer, show, endless_file, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_BYTES", 100_000)
    url, hung_up = endless_file("")
    page = computer.click(show(f"<a href={url} target=_blank>Get</a>").find("link"))
    assert hung_up.wait(20)
    pages = [page]
    eventually(lambda: pages.append(computer.observe()) or "larger than" in str([p.notes for p in pages]))
