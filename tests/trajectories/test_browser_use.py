"""The sample was saved by browser-use 0.13.14, in checks/peers/check_browser_use.py."""

import json
from pathlib import Path

import pytest

import aci_sdk as aci

SAMPLE = Path(__file__).with_name("browser-use-history.json")


def test_a_saved_history_is_a_trajectory_with_a_step_for_each_action():
    [trajectory] = read = aci.read_trajectories(SAMPLE)
    steps = read.to_frame()
    assert (trajectory.provider, trajectory.objective) == ("browser-use", "Order a kettle")
    assert list(steps.kind) == ["navigate", "scroll", "tool_call", "type", "click", "tool_call"]
    assert list(steps.status) == ["committed", "skipped", "failed", "committed", "committed", "committed"]
    assert list(steps.target[2:]) == ["model", 'input "Item"', 'button "Place order"', "done"]
    assert (steps.error[2], json.loads(steps.input[3])) == ("The model is down.", {"text": "Größe 7"})
    assert steps.url[4].endswith("/page0") and steps.url_after[4].endswith("/order")


def test_a_history_keeps_its_id_however_it_is_saved(tmp_path):
    text = json.dumps(json.loads(SAMPLE.read_bytes()), indent=1, sort_keys=True)
    (copy := tmp_path / "copy.json").write_text(text, "utf-8-sig", newline="\r\n")
    assert aci.read_trajectories(copy) == aci.read_trajectories(SAMPLE)


def test_a_damaged_history_is_refused_with_its_line_and_field(tmp_path):
    (file := tmp_path / "bad.json").write_text('{"history": [\n{"model_output": null, "result": [],\n"state": 3}]}')
    with pytest.raises(aci.ProtocolError, match=r"(?s)line 3.*state"):
        aci.read_trajectories(file)
