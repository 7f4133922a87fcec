"""Gitea: pages made on the server, with scripts on top. Each visit has a user, and is judged through the API."""

import getpass
import os
import secrets
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from ..operations import FILE, INSTALLED, App, Operation
from ..processes import free_port, server
from ..steps import Step, click, fill, select, upload, whole_page

ADMIN = "keeper"
PASSWORD = secrets.token_hex(8)
TITLE = "The lid is loose"
LIST = "Steps:\n\n- Fill it\n- Boil it\n\n1. Wait\n2. Pour"
CODE = "def boil(water):\n    if water:\n        return [water]\n    return None"
ISSUE = "/{user}/kettle/issues/1"
COMMIT = [whole_page(), click("button", "Commit Changes")]

OPERATIONS = [
    Operation("navigate to a page that polls", path="/{user}/kettle/activity/contributors", shows=["1 Commits"]),
    Operation(
        "type a Markdown list",
        [fill("textbox", "Leave a comment", LIST), click("button", "Comment")],
        path=ISSUE,
        stores={"comments": [LIST]},
    ),
    Operation(
        "a preview by fetch",
        [fill("textbox", "Leave a comment", "It is 100&deg;C"), click(None, "Preview")],
        path=ISSUE,
        shows=["It is 100°C"],
    ),
    Operation(
        "select several in a menu",
        # The menu saves when a click elsewhere closes it.
        [select("combobox", "Labels", ["bug", "question"]), click("textbox", "Leave a comment")],
        path=ISSUE,
        stores={"labels": ["bug", "question"]},
    ),
    Operation("select a missing option", [select("combobox", "Labels", "urgent")], path=ISSUE, fails=True),
    Operation(
        "select in a searchable list",
        [
            fill("textbox", "Repository Name", "teapot"),
            select("combobox", "License", "MIT"),
            whole_page(),
            click("button", "Create Repository"),
        ],
        path="/repo/create",
        stores={"license": "MIT License"},
    ),
    Operation(
        "tick a checkbox",
        [select("checkbox", "Make repository a template", True), click("button", "Update Settings")],
        path="/{user}/kettle/settings",
        stores={"template": True},
    ),
    Operation(
        "type code in an editor",
        [fill("textbox", "Name your file", "boil.py"), fill("textbox", "Editor content", CODE), *COMMIT],
        path="/{user}/kettle/_new/main/",
        stores={"files": [f"boil.py: {CODE}"]},
    ),
    Operation(
        "upload",
        [upload("button", "Drop files or click here to upload"), click("button", "Commit Changes")],
        path="/{user}/kettle/_upload/main/",
        stores={"files": [FILE]},
    ),
]


class Gitea(App):
    name = "gitea"
    operations = OPERATIONS
    ready = "Sign In"
    pause = 1

    def __init__(self) -> None:
        self.initial = {"comments": [], "labels": [], "template": False, "files": [], "license": None}

    @contextmanager
    def running(self, folder: Path) -> Iterator[None]:
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        settings = Path(__file__).with_suffix(".ini").read_text()
        (folder / "app.ini").write_text(settings.format(user=getpass.getuser(), folder=folder, port=port))
        gitea = [str(INSTALLED / "gitea/bin/gitea"), f"--config={folder}/app.ini"]
        env = {"PATH": f"{INSTALLED}/gitea/bin{os.pathsep}{os.environ['PATH']}"}
        account = [f"--username={ADMIN}", f"--password={PASSWORD}", f"--email={ADMIN}@example.com"]
        with (
            server([*gitea, "web"], self.url, folder, env),
            httpx.Client(
                base_url=f"{self.url}/api/v1", auth=(ADMIN, PASSWORD), timeout=60, trust_env=False
            ) as self.api,
        ):
            command = [*gitea, "admin", "user", "create", *account, "--admin", "--must-change-password=false"]
            subprocess.run(command, check=True, env=os.environ | env, stdout=subprocess.DEVNULL)
            yield

    def _post(self, route: str, user: str, **body: Any) -> None:
        self.api.post(route, json=body, headers={"Sudo": user}).raise_for_status()

    def _get(self, route: str) -> httpx.Response:
        return self.api.get(route).raise_for_status()

    def visit(self, visit: str, path: str) -> list[Step]:
        account = {"username": visit, "email": f"{visit}@example.com", "password": PASSWORD}
        self._post("/admin/users", ADMIN, **account, must_change_password=False)
        self._post("/user/repos", visit, name="kettle", auto_init=True, issue_labels="Default")
        self._post(f"/repos/{visit}/kettle/issues", visit, title=TITLE)
        path = path.format(user=visit)
        if "/activity/" in path:  # It is public, and opening it is the operation.
            return [Step("navigate", value=self.url + path)]
        return [
            Step("navigate", value=f"{self.url}/user/login?redirect_to={path}"),
            fill("textbox", "Username or Email Address", visit),
            fill("textbox", "Password", f"{PASSWORD}\n"),
        ]

    def state(self, visit: str) -> dict[str, Any]:
        kettle = f"/repos/{visit}/kettle"
        names = [file["name"] for file in self._get(f"{kettle}/contents").json() if file["name"] != "README.md"]
        teapot = self.api.get(f"/repos/{visit}/teapot/raw/LICENSE")
        # A browser sends a form's line breaks as CR LF.
        comments = [each["body"].replace("\r\n", "\n") for each in self._get(f"{kettle}/issues/1/comments").json()]
        return {
            "comments": comments,
            "labels": sorted(label["name"] for label in self._get(f"{kettle}/issues/1/labels").json()),
            "template": self._get(kettle).json()["template"],
            "files": [f"{name}: {self._get(f'{kettle}/raw/{name}').text}" for name in names],
            "license": teapot.text.splitlines()[0] if teapot.is_success else None,
        }
