"""Workflows from each kind of run and step, and on each kind of computer."""

import _thread
import asyncio
import json
import re
from pathlib import Path

import pandas as pd
import pytest

import aci_sdk as aci
from aci_sdk.toolset.actions import Observe
from tests.workflows.test_replay import FORM, note, replay, saved, yes  # noqa: F401


def invoices(site, *numbers):
    cells = (f"<tr><td>Invoice {n}<td><button id=b{n} onclick=\"fetch('/open{n}')\">Open</button>" for n in numbers)
    return site.page(f"<table>{''.join(cells)}</table>", "/rows")


def test_a_gateway_records_replays_and_maps_with_literal_inputs(gateway, site):
    secrets = {"pw": aci.Secret("hunter2-x", site.host)}
    with aci.Gateway(gateway.url, gateway.token).computer(secrets=secrets) as computer:
        with computer.record("Note") as run:
            computer.type("hello\n", into=computer.navigate(site.page(FORM, "/form")).find("textbox"))
        workflow = run.to_workflow({"text": "hello"})
        replay(computer, workflow, {"text": "{{pw}}"}).result()
        workflow.map(pd.DataFrame({"text": [7.0]}), computer=computer, approve=yes, progress=False)
    assert saved(site) == ["hello", "%7B%7Bpw%7D%7D", "7"]


def test_an_async_computer_records_and_replays(site):
    async def main():
        async with aci.AsyncComputer() as computer:
            async with computer.record("Note") as run:
                page = await computer.navigate(site.page(FORM, "/form"))
                await computer.type("hello\n", into=page.find("textbox"))
            await (await computer.replay(run.to_workflow({"text": "hello"}), {"text": "again"}, approve=yes))

    asyncio.run(main())
    assert saved(site) == ["hello", "again"]


def test_dialogs_and_tabs_replay(computer, site):
    site.page("<button onclick=\"fetch('/save?text=' + prompt('Name?'))\">Name</button>", "/popup")
    with computer.record("Name it") as run:
        page = computer.navigate(site.page('<a href="/popup" target="_blank">More</a>'))
        computer.click(page.find("link"))
        computer.switch_tab(computer.tabs()[1])
        computer.click(computer.observe().find("button"))
        computer.accept_dialog("first")
        computer.close_tab()
    replay(computer, run.to_workflow({"name": "first"}), {"name": "second"}, patience=5).result()
    assert (saved(site), len(computer.tabs())) == (["first", "second"], 1)


def test_uploads_and_downloads_replay(site, tmp_path):
    for name in ("one", "two"):
        (tmp_path / f"{name}.txt").write_text(name)
    site.page("figures", "/report")
    url = site.page("<label>File <input type=file onchange=\"fetch('/save?file=' + files[0].name)\"></label>"
                    '<a href="/report" download="report.html">Report</a>')  # fmt: skip
    with aci.Computer(uploads=[tmp_path]) as computer:
        with computer.record("Swap files") as run:
            page = computer.navigate(url)
            computer.upload(page.find(name="File"), tmp_path / "one.txt")
            computer.download(page.find("link"))
        workflow = run.to_workflow({"file": tmp_path / "one.txt"})
        got = replay(computer, workflow, {"file": tmp_path / "two.txt"}).result()
        assert Path(got).read_text().endswith("figures")
    assert saved(site) == ["one.txt", "two.txt"]


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_batch_compiles_without_its_grant_and_selectors(computer, site):
    steps = [("fill", "#a", "hello"), ("press", "#a", "Enter")]
    run = computer.batch(steps, url=site.page(FORM.replace("<input", "<input id=a"), "/form"), approve=yes).wait()
    workflow = run.to_workflow({"text": "hello"})
    assert "#a" not in json.dumps(workflow.spec.to_wire())
    site.page(FORM, "/form")
    replay(computer, workflow, {"text": "again"}).result()
    exec(workflow.to_python(), scope := {})
    scope["workflow"](computer, "printed")
    assert saved(site) == ["hello", "again", "printed"]


@pytest.mark.parametrize("aim", ["selector", "point"])
def test_a_run_that_never_read_the_page_does_not_click_a_twin(computer, site, aim):
    x, y, *_ = computer.navigate(invoices(site, 17, 18)).find_all("button")[1].box
    if aim == "selector":
        run = computer.batch([("click", "#b18")], approve=yes)
    else:
        run = computer.run("Open", lambda handle, goal: handle.click((x + 5, y + 5)) and None, approve=yes)
    workflow = run.wait().to_workflow()
    computer.navigate(invoices(site, 17))
    assert "Invoice 17" in (replay(computer, workflow).error or "")
    computer.navigate(invoices(site, 18, 19, 17))
    replay(computer, workflow).result()
    assert [site.count(f"/open{n}") for n in (17, 18, 19)] == [0, 2, 0]


@pytest.mark.parametrize("look", [{"query": "Open"}, {"controls_only": True}])
def test_a_run_that_saw_only_controls_does_not_click_another_rows(computer, site, look):
    def agent(handle, goal):
        seen = handle.perform(Observe(**look), ("browser", "read_page"))
        handle.click(re.findall(r'button "Open" \[(ref_\d+)', seen.text)[0])

    computer.navigate(invoices(site, 18))
    workflow = computer.run("Open", agent, approve=yes).wait().to_workflow()
    computer.navigate(invoices(site, 17))
    assert "Invoice 17" in (replay(computer, workflow).error or "")
    assert site.count("/open17") == 0


def test_an_interrupted_map_keeps_the_rows_that_finished(computer, site, note):  # noqa: F811
    clicks = []

    def approve(question):
        clicks.extend([question] * (question.action == "click"))
        if len(clicks) < 2:
            return True
        _thread.interrupt_main()
        return False

    rows = pd.DataFrame({"text": list("abcd")})
    done = note.map(rows, computer=computer, approve=approve, ask="risky", concurrency=1, progress=False)
    assert (done["answer"][0], done["state"][0], done["state"][3]) == ("?text=a", "completed", "not run")
    assert saved(site) == ["a"]


def test_a_cell_that_cannot_be_encoded_loses_no_other_row(computer, site):
    with computer.record("Open") as run:
        computer.navigate(f"{site.page('Saved', '/save')}?text=hello")
    rows = pd.DataFrame({"text": ["\udce9", "fine"]}, dtype=object)
    done = run.to_workflow({"text": "hello"}).map(rows, computer=computer, approve=yes, progress=False)
    assert (list(done["state"]), saved(site)) == (["failed", "completed"], ["hello", "fine"])


def test_a_mistyped_hint_is_refused_on_loading(note):  # noqa: F811
    for hint in [{"moved": "no"}, {"table": True}, {"page": 5}, {"pgae": ""}, {"target": {"fields": "2"}}]:
        document = note.spec.to_wire()
        document["steps"][1]["input"]["replay"] |= hint
        with pytest.raises(aci.InvalidInput, match="step 2"):
            aci.Workflow(document)


def test_a_repaired_workflow_keeps_what_its_owner_wrote(computer, site, note):  # noqa: F811
    document = note.spec.to_wire() | {"title": "File abc: {{text}}", "description": "For the weekly report"}
    document["inputs"][0]["description"] = "What to file"
    site.page(FORM.replace("Show", "Onward"), "/form")
    model = aci.ScriptedModel([lambda page: ("click", {"ref": page.find("button")}), "Done"])
    spec = replay(computer, document, {"text": "abc"}, model=model).repaired.spec
    assert (spec.title, spec.description) == (document["title"], document["description"])
    assert spec.inputs[0].description == "What to file"
