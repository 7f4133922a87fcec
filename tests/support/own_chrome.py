"""A browser that someone else started, and the person who shares one of its tabs."""

import io
import json
import os
import re
import shlex
import subprocess
import tempfile
from contextlib import closing, contextmanager, redirect_stderr, suppress
from pathlib import Path

import httpx
from websockets import ConnectionClosed
from websockets.sync.client import connect

import aci_sdk as aci
from aci_sdk.providers.extension.folder import FOLDER, ORIGIN
from aci_sdk.providers.playwright.discovery import find_browser
from aci_sdk.threads import in_thread

from .probes import eventually

PROVIDERS = ("extension-tab", "browser-use", "stagehand")


def full_browser():
    """None if there is only the headless shell, which loads no extension."""
    path = find_browser(headless=False)
    return path if path and "headless" not in Path(path).name else None


class OwnChrome:
    """It is driven over bare CDP, since Playwright would answer dialogs and keep every tab in front."""

    def __init__(self, path):
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        folder = Path(self._profile.name)
        self.downloads = folder / "downloads"
        (folder / "Default").mkdir()
        (folder / "Default/Preferences").write_text(
            json.dumps({"download": {"default_directory": str(self.downloads)}})
        )
        flags = "--headless --no-sandbox --no-first-run --disable-background-networking --disable-component-update --remote-debugging-port=0 --window-size=1280,860"
        command = [path, *flags.split(), f"--user-data-dir={folder}", f"--load-extension={FOLDER}"]
        command += [*shlex.split(os.environ.get("ACI_BROWSER_ARGS", "")), "about:blank"]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        ports = folder / "DevToolsActivePort"
        self.cdp_url = f"http://127.0.0.1:{eventually(lambda: ports.exists() and ports.read_text().split(), 60)[0]}"
        self._http = httpx.Client(base_url=self.cdp_url, trust_env=False, timeout=30)

    def open(self, url):
        tab = self._http.put("/json/new").json()
        self.send(tab, "Page.navigate", url=url)
        return tab

    def urls(self):
        return [tab["url"] for tab in self._http.get("/json/list").json()]

    def close_tab(self, tab):
        self._http.get(f"/json/close/{tab['id']}")

    def send(self, tab, method, **params):
        with connect(tab["webSocketDebuggerUrl"], proxy=None, max_size=None) as socket:
            socket.send(json.dumps({"id": 1, "method": method, "params": params}))
            return json.loads(socket.recv(30)).get("result", {})

    def evaluate(self, tab, script):
        return self.send(tab, "Runtime.evaluate", expression=script).get("result", {}).get("value")

    @contextmanager
    def popup(self):
        """It opens in a tab, in front of the one to be shared, as the notebook would be."""
        popup = self.open("about:blank")

        def shown():
            if self.evaluate(popup, "location.protocol") != "chrome-extension:":  # it may not be loaded yet
                self.send(popup, "Page.navigate", url=f"{ORIGIN}/popup.html")
            return self.evaluate(popup, "!!document.querySelector('#tab option')")

        eventually(shown)
        yield popup
        self.open("about:blank")
        self.close_tab(popup)

    def enter(self, popup, code, title):
        """Fill in the popup. Returns its complaint, or "sharing"."""
        choose = f"tab.value = [...tab.options].find(o => o.text.startsWith({json.dumps(title)})).value"
        self.evaluate(popup, f"error.textContent = ''; {choose}; code.value = {json.dumps(code)}; share.click()")
        return eventually(lambda: self.evaluate(popup, "sharing.hidden ? error.textContent : 'sharing'"))

    def share(self, **options):
        """A new tab, and a computer that drives it."""
        tab = self.open("about:blank")
        self.evaluate(tab, f"document.title = '{tab['id']}'")
        code, opening = waiting_computer(**options)
        with self.popup() as popup:
            assert self.enter(popup, code, tab["id"]) == "sharing"
        return tab, opening.result(30)

    def close(self):
        # A signal would reach only the script that some systems start the browser through.
        with suppress(ConnectionClosed):
            self.send(self._http.get("/json/version").json(), "Browser.close")
        self._http.close()
        self._process.wait(30)
        self._profile.cleanup()


def waiting_computer(**options):
    """The code that a new computer prints, and a future of that computer."""
    with redirect_stderr(io.StringIO()) as said:
        opening = in_thread(lambda: aci.Computer(provider="extension-tab", **options), "pairing")
        return eventually(lambda: re.search(r"\d+(-\w{4}){4}", said.getvalue()))[0], opening


@contextmanager
def visiting(provider):
    """A maker of computers on a plain Chromium. `make test-peers` has the real libraries start it."""
    with closing(OwnChrome(full_browser())) as chrome:
        shared = provider == "extension-tab"
        yield lambda: chrome.share()[1] if shared else aci.Computer(provider=provider, cdp_url=chrome.cdp_url)
