"""Leaving steps out, mapping a sheet, and a workflow as a baseline."""

import _thread
import threading

import pandas as pd
import pytest

import aci_sdk as aci
from tests.support.sites import Site
from tests.workflows.test_replay import FORM, note, replay, saved, yes  # noqa: F401


def test_a_slip_is_pointed_out_and_can_be_left_out(computer, site):
    html = FORM + "<button>Idle</button><input aria-label=Other><a href=/help>Help</a>"
    with computer.record("Note") as run:
        page = computer.navigate(site.page(html, "/form"))
        computer.type("oops", into=page.find("textbox", "Other"))
        computer.click(page.find("button", "Idle"))
        computer.click(page.find("link"))
        computer.type("hello\n", into=computer.navigate("back").find("textbox", "Text"))
    with pytest.warns(UserWarning, match=r'"Idle" had no effect.*drop\(3\)') as warned:
        whole = run.to_workflow({"text": "hello", "other": "oops"})
    assert len(warned) == 1 and "drop(2)" in whole.drop(2).notes[0]
    steps = run.to_frame().query("kind != 'observe'").step
    for workflow in (whole.drop(2, 3, 4, 5), run.to_workflow({"text": "hello"}, steps=steps.iloc[[0, -1]])):
        assert (list(workflow.to_frame().kind), list(workflow.inputs), workflow.notes) == (
            ["navigate", "type"],
            ["text"],
            [],
        )
        replay(computer, workflow, {"text": "again"}).result()
    assert (saved(site), site.count("/help"), len(whole.to_frame())) == (["hello", "again", "again"], 1, 6)
    for numbers, why in [((7,), "no step 7"), (("2",), "by its number"), (range(1, 7), "no step")]:
        with pytest.raises(aci.InvalidInput, match=why):
            whole.drop(*numbers)
    with pytest.raises(aci.InvalidInput, match="The run has no step 40"):
        run.to_workflow(steps=[2, 40])


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("last", [["Grand total:", 1], ["Q1 total (2 rows)", 1], [None, 12.5]])
def test_map_warns_of_a_total_before_it_starts(note, site, last):  # noqa: F811
    rows = pd.DataFrame([["Total recall", 5], ["Tea", 7.5], last], columns=["text", "amount"])
    with pytest.raises(UserWarning, match="The row 2 looks like a total"):
        note.map(rows, approve=yes)
    assert not site.hits


def test_maps_progress_counts_failures(computer, note, capsys):  # noqa: F811
    note.map(pd.DataFrame({"text": [None, "a", "b\nc"]}), computer=computer, approve=yes)
    assert "2 failed" in capsys.readouterr().err


def test_an_interrupted_row_says_whether_its_write_went_out(computer, site):
    form = "<input id=n aria-label=Name><button onclick=\"fetch('/save', {method: 'POST', body: n.value})\">Go</button>"
    with computer.record("Save") as run:
        page = computer.type("first", into=computer.navigate(site.page(form)).find("textbox"))
        computer.click(page.find("button"))
    workflow, rows, over = run.to_workflow({"name": "first"}), pd.DataFrame({"name": ["a", "b"]}), threading.Event()

    def interrupt(_):
        _thread.interrupt_main()
        over.wait(20)
        return ""

    site.serve("/save", interrupt)
    options = {"computer": computer, "concurrency": 1, "progress": False}
    after = workflow.map(rows, approve=yes, **options)
    before = workflow.map(rows, approve=lambda question: question.action != "click" or bool(interrupt(0)), **options)
    over.set()
    assert list(after.state) == list(before.state) == ["cancelled", "not run"]
    assert "POST /save went out and had no answer yet" in after.error[0]
    assert "No write had gone out" in before.error[0]


def test_a_workflow_is_a_baseline_on_each_tasks_own_site(note, site):  # noqa: F811
    with Site("127.0.0.1") as staging:
        staging.routes = site.routes

        def task(id, **metadata):
            return aci.Task(
                id, "Note", f"{staging.url}/form", lambda _, run: run.answer == "?text=a", metadata=metadata
            )

        results = aci.evaluate(
            {"replay": note}, [task("a", Text="a"), task("b", text="b")], approve=yes, progress=False
        )
        assert list(results.to_frame().outcome) == ["success", "failure"]
        assert (saved(staging), saved(site)) == (["a", "b"], [])
        with pytest.raises(aci.InvalidInput, match=r"needs 'text'.*'c'"):
            aci.evaluate(note, [task("c")], approve=yes)
