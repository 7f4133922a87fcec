"""The pages on which roles and names are compared, by source. Paths are inside the corpora folder."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import nbformat

from tests.support.probes import eventually

DOCS = "debian/usr/share/doc"
SHOELACE = "npm/shoelace-style-shoelace-2.20.1"


def pages(pattern, names):
    return [pattern.format(name) for name in names.split()]


STATIC = {
    "Python docs": pages(
        DOCS + "/python3.11/html/{}.html", "index library/json library/functions tutorial/classes py-modindex search"
    ),
    "Git docs": pages(DOCS + "/git-doc/{}.html", "git-commit gittutorial howto-index"),
    "SQLite docs": pages(DOCS + "/sqlite3/{}.html", "index docs lang_insert pragma"),
    "PostgreSQL docs": pages(DOCS + "/postgresql-doc-15/html/{}.html", "index sql-commands datatype-numeric"),
    "Debian Reference": pages("debian/usr/share/debian-reference/{}.en.html", "index ch03 pr01"),
    "AdminLTE": pages(
        "npm/admin-lte-3.0.5/{}.html",
        """index index2 pages/calendar pages/gallery pages/widgets pages/UI/buttons pages/UI/general pages/UI/navbar
        pages/UI/sliders pages/forms/general pages/forms/advanced pages/forms/editors pages/mailbox/mailbox
        pages/tables/data pages/tables/jsgrid pages/examples/register pages/examples/profile""",
    ),
    "UIkit": pages(
        "npm/uikit-3.21.6/tests/{}.html",
        "index accordion button dotnav form iconnav nav navbar pagination search slider tab table upload",
    ),
    "TodoMVC": pages("npm/todomvc-0.1.1/examples/{}/index.html", "react vue backbone angularjs"),
    "Shoelace": ["shoelace.html"],
}


def write_shoelace_page(corpora):
    """The package has no pages, so this one shows each component that its editor data lists."""
    tags = json.loads((corpora / SHOELACE / "cdn/vscode.html-custom-data.json").read_text())["tags"]
    overlays = {"sl-dialog", "sl-drawer", "sl-include", "sl-animated-image"}
    names = [tag["name"] for tag in tags if tag["name"] not in overlays]
    body = "".join(f'<div><{name} label="Label of {name}">Text of {name}</{name}></div>' for name in names)
    (corpora / "shoelace.html").write_text(
        f'<!doctype html><link rel=stylesheet href="{SHOELACE}/cdn/themes/light.css">'
        f'<script type=module src="{SHOELACE}/cdn/shoelace.js"></script>'
        f'<body style="display: grid; grid-template-columns: repeat(4, 300px); gap: 8px">{body}'
    )


@contextmanager
def jupyterlab():
    """Yields the address of each of JupyterLab's views, with words that show once it is ready."""
    with tempfile.TemporaryDirectory() as folder:
        root, token = Path(folder), secrets.token_hex(16)
        cells = [nbformat.v4.new_markdown_cell("# A notebook"), nbformat.v4.new_code_cell("1 + 1")]
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), root / "sample.ipynb")
        (root / "sample.txt").write_text("Some plain text")
        homes = ("JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTERLAB_WORKSPACES_DIR", "IPYTHONDIR")
        environment = os.environ | {name: str(root / f".{name}") for name in homes} | {"JUPYTER_TOKEN": token}
        options = """--no-browser --allow-root --ip=127.0.0.1 --port=0 --LabApp.news_url=None
            --LabApp.extension_manager=readonly --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"""
        command = [sys.executable, "-m", "jupyterlab", *options.split()]
        with subprocess.Popen(command, cwd=root, env=environment, stderr=subprocess.DEVNULL) as server:
            try:
                info = eventually(lambda: next((p.read_text() for p in root.glob(".*/jpserver-*.json")), None), 60)
                url = json.loads(info)["url"]
                views = {"a": "Other", "b/tree/sample.ipynb": "Idle", "c/tree/sample.txt": "Some plain text"}
                yield {f"{url}lab/workspaces/{view}?token={token}": ready for view, ready in views.items()}
            finally:
                server.terminate()
