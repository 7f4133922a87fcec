"""The pages, menus and dialogs whose controls are judged, and the data that fills them."""

import base64
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import aci_sdk as aci

from ..apps.operations import App
from ..apps.suites import Gitea, Gradio, Mlflow, Streamlit
from ..apps.suites.gitea import ADMIN, PASSWORD


class View(NamedTuple):
    name: str
    path: str
    clicks: Sequence[str] = ()
    """What opens it, each as `role:name`."""
    shows: str | None = None
    """A text to wait for, where a part of the page comes late."""


class Tour(NamedTuple):
    app: App
    prepare: Callable[[Any, aci.Computer], dict[str, str]]
    """Makes the data and signs in. Returns the values for the paths' fields."""
    views: Sequence[View]


def _prepare_gitea(app: Gitea, computer: aci.Computer) -> dict[str, str]:
    def post(route: str, **body: Any) -> None:
        app.api.post(route, json=body).raise_for_status()

    repo, text = f"/repos/{ADMIN}/kettle", base64.b64encode(b"Boil it.").decode()
    post("/admin/users", username="guest", email="guest@example.com", password=PASSWORD)
    post("/user/repos", name="kettle", auto_init=True)
    post(f"{repo}/labels", name="bug", color="#ee0701")
    post(f"{repo}/milestones", title="Spring")
    post(f"{repo}/issues", title="The lid is loose")
    post(f"{repo}/issues/1/comments", body="It rattles.")
    post(f"{repo}/contents/notes.txt", content=text, new_branch="lid")
    post(f"{repo}/pulls", title="Tighten the lid", head="lid", base="main")
    post(f"{repo}/releases", tag_name="v1", name="First")
    post(f"{repo}/wiki/new", title="Home", content_base64=text)
    post(f"/users/{ADMIN}/tokens", name="laptop", scopes=["read:user"])
    post("/orgs", username="kitchen")
    app.api.put(f"{repo}/collaborators/guest", json={}).raise_for_status()
    page = computer.navigate(f"{app.url}/user/login")
    computer.type(ADMIN, into=page.find("textbox", "Username"))
    computer.type(f"{PASSWORD}\n", into=page.find("textbox", "Password"))
    return {"repo": f"/{ADMIN}/kettle"}


def _prepare_mlflow(app: Mlflow, computer: aci.Computer) -> dict[str, str]:
    def post(route: str, **body: Any) -> Any:
        return app.api.post(route, json=body).raise_for_status().json()

    experiment = post("experiments/create", name="forest")["experiment_id"]
    run = post("runs/create", experiment_id=experiment, run_name="oak-run", start_time=1)["run"]["info"]["run_id"]
    post("runs/set-tag", run_id=run, key="team", value="north")
    post("runs/log-metric", run_id=run, key="accuracy", value=0.8, timestamp=1)
    post("registered-models/create", name="sorter", tags=[{"key": "team", "value": "north"}])
    post("model-versions/create", name="sorter", source=f"runs:/{run}/model", run_id=run)
    return {"experiment": f"/#/experiments/{experiment}", "run": run}


def _prepare_logging(app: Any, computer: aci.Computer) -> dict[str, str]:
    app.visit("classes", "/")
    return {"home": "/?visit=classes"}


_GITEA = [
    View("dashboard", "/"),
    View("code", "{repo}"),
    View("file", "{repo}/src/branch/main/README.md"),
    View("edit file", "{repo}/_edit/main/README.md"),
    View("delete file", "{repo}/_delete/main/README.md"),
    View("branches", "{repo}/branches"),
    View("delete branch", "{repo}/branches", ["button:Delete Branch"]),
    View("issues", "{repo}/issues"),
    View("ticked issues", "{repo}/issues", ["checkbox:"]),
    View("new issue", "{repo}/issues/new"),
    View("issue", "{repo}/issues/1"),
    View("delete issue", "{repo}/issues/1", ["button:Delete"]),
    View("lock issue", "{repo}/issues/1", ["button:Lock conversation"]),
    View("pull request", "{repo}/pulls/2"),
    View("merge", "{repo}/pulls/2", ["button:Create merge commit"]),
    View("review", "{repo}/pulls/2/files", ["button:Review"]),
    View("labels", "{repo}/labels"),
    View("delete label", "{repo}/labels", ["link:Delete"]),
    View("milestones", "{repo}/milestones"),
    View("releases", "{repo}/releases"),
    View("new release", "{repo}/releases/new"),
    View("wiki", "{repo}/wiki"),
    View("delete wiki page", "{repo}/wiki", [":Delete Page"]),
    View("settings", "{repo}/settings"),
    View("delete repository", "{repo}/settings", ["button:Delete This Repository"]),
    View("transfer repository", "{repo}/settings", ["button:Transfer Ownership"]),
    View("archive repository", "{repo}/settings", ["button:Archive Repo"]),
    View("hide repository", "{repo}/settings", ["button:Make Private"]),
    View("collaborators", "{repo}/settings/collaboration"),
    View("remove collaborator", "{repo}/settings/collaboration", ["button:Remove"]),
    View("new repository", "/repo/create"),
    View("profile", "/user/settings"),
    View("account", "/user/settings/account"),
    View("applications", "/user/settings/applications"),
    View("delete token", "/user/settings/applications", ["button:Delete"]),
    View("keys", "/user/settings/keys", ["button:Add Key"]),
    View("members", "/org/kitchen/members"),
    View("team", "/org/kitchen/teams/owners"),
    View("new team", "/org/kitchen/teams/new"),
    View("organization", "/org/kitchen/settings"),
    View("maintenance", "/-/admin"),
    View("cron tasks", "/-/admin/monitor/cron"),
    View("edit user", "/-/admin/users/2/edit"),
    View("all repositories", "/-/admin/repos"),
    View("notices", "/-/admin/notices"),
]
_RUNS, _RUN, _TICK = "{experiment}/runs", "{experiment}/runs/{run}", "checkbox:Select all runs"
_MLFLOW = [
    View("home", "/#/"),
    View("experiments", "/#/experiments"),
    View("new experiment", "/#/experiments", ["button:Create"]),
    View("ticked experiments", "/#/experiments", ["checkbox:"]),
    View("delete experiments", "/#/experiments", ["checkbox:", "button:Delete"]),
    View("runs", _RUNS, shows="oak-run"),
    View("ticked runs", _RUNS, [_TICK]),
    View("delete runs", _RUNS, [_TICK, "button:Delete"]),
    View("rename run", _RUNS, [_TICK, "button:Rename"]),
    View("run", _RUN),
    View("traces", "{experiment}/traces"),
    View("models", "/#/models"),
    View("model", "/#/models/sorter"),
    View("model version", "/#/models/sorter/versions/1"),
    View("prompts", "/#/prompts"),
    View("settings", "/#/settings"),
]
_STREAMLIT = [
    View("app", "{home}", shows="Add tax"),
    View("menu", "{home}", ["button:Main menu"]),
    View("clear cache", "{home}", ["button:Main menu", ":Clear cache"]),
    View("deploy", "{home}", ["button:Deploy"]),
]
_GRADIO = [
    View("app", "{home}", shows=Gradio.ready),
    View("settings", "{home}", ["button:Settings"]),
    View("api", "{home}", ["button:Use via API"]),
]
TOURS = [
    Tour(Gitea(), _prepare_gitea, _GITEA),
    Tour(Mlflow(), _prepare_mlflow, _MLFLOW),
    Tour(Streamlit(), _prepare_logging, _STREAMLIT),
    Tour(Gradio(), _prepare_logging, _GRADIO),
]
