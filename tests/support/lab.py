"""Real JupyterLab, started by `aci lab` and driven in Chromium."""

import json
import os
import secrets
import shlex
import subprocess
import sys
import textwrap
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import expect, sync_playwright

from aci_sdk.providers.playwright.discovery import find_browser
from tests.support.probes import eventually

expect.set_options(timeout=30_000)
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # every output is in the document, in view or not
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}
_RUN_IN_NEW_CELL = """async (source) => {
  const notebook = jupyterapp.shell.currentWidget.content;
  const count = notebook.widgets.length;
  notebook.model.sharedModel.insertCell(count, { cell_type: "code", source, metadata: { trusted: true } });
  await notebook.widgets[count].ready;
  notebook.activeCellIndex = count;
  void jupyterapp.commands.execute("notebook:run-cell");
  return count + 1;
}"""


class Lab:
    def __init__(self, folder, server, browser):
        self.folder = folder
        self.server = server
        self.browser = browser
        self.page = None

    def write(self, *cells):
        name = f"{secrets.token_hex(4)}.ipynb"
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(
            nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)), metadata=kernel),
            self.folder / name,
        )
        return name

    def open(self, name, app="lab"):
        self.close()
        self.page = self.browser.new_page(viewport={"width": 1280, "height": 1000})
        self.page.set_default_timeout(30_000)
        self.requests = []
        self.page.on("request", lambda request: self.requests.append(request.url))
        place = {"lab": f"lab/workspaces/{secrets.token_hex(4)}/tree", "notebook": "notebooks"}[app]
        self.page.goto(f"{self.server['url']}{place}/{name}?token={self.server['token']}")
        return self.ready()

    def ready(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        return self.page

    def command(self, name, **arguments):
        self.page.evaluate("([name, args]) => void jupyterapp.commands.execute(name, args)", [name, arguments])

    def run(self, code):
        """Run `code` in a new last cell, and return that cell's output area."""
        count = self.page.evaluate(_RUN_IN_NEW_CELL, textwrap.dedent(code).strip())
        return self.output(count - 1)

    def save(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")

    def output(self, cell):
        return self.page.locator(".jp-Notebook .jp-CodeCell").nth(cell).locator(".jp-OutputArea")

    def _request(self, path, method="GET"):
        headers = {"Authorization": f"token {self.server['token']}"}
        with urllib.request.urlopen(
            urllib.request.Request(self.server["url"] + path, headers=headers, method=method)
        ) as reply:
            return json.loads(reply.read() or "null")

    def close(self):
        if self.page:
            self.page.close()
        for session in self._request("api/sessions"):
            self._request(f"api/sessions/{session['id']}", "DELETE")


@contextmanager
def running_lab(root):
    for plugin, values in SETTINGS.items():
        file = root / f"settings/@jupyterlab/{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    folders = {f"JUPYTER_{name}_DIR": root / name.lower() for name in ("RUNTIME", "CONFIG", "DATA")}
    folders |= {"JUPYTERLAB_SETTINGS_DIR": root / "settings", "JUPYTERLAB_WORKSPACES_DIR": root / "workspaces"}
    folders |= {"IPYTHONDIR": root / "ipython", "ACI_HOME": root / "home"}
    command = [
        Path(sys.executable).with_name("aci"),
        "lab",
        "--no-browser",
        "--expose-app-in-browser",
        "--JupyterNotebookApp.expose_app_in_browser=True",
        "--ip=127.0.0.1",
        "--port=0",
    ]
    environment = os.environ | {name: str(path) for name, path in folders.items()}
    with (
        (root / "lab.log").open("w") as log,
        subprocess.Popen(command, cwd=root, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            info = eventually(lambda: next((p.read_text() for p in root.glob("runtime/jpserver-*.json")), None), 60)
            with sync_playwright() as playwright:
                arguments = shlex.split(os.environ.get("ACI_BROWSER_ARGS", ""))
                browser = playwright.chromium.launch(executable_path=find_browser(), args=arguments)
                yield Lab(root / "aci-notebooks", json.loads(info), browser)
        finally:
            process.terminate()
