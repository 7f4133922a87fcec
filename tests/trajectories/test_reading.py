import json

import pandas as pd
import pytest

import aci_sdk as aci

IDS = {"schemaVersion": "1.0", "runId": "r", "sessionId": "s"}
WAIT = {**IDS, "actionId": "a", "kind": "wait", "reason": "Let it load", "input": {"selector": "#ready"}}
CALL = {**IDS, "toolCallId": "c", "toolName": "search", "args": {"q": "tea\u2028"}, "invokedAt": "2026-01-02T03:04Z"}
FOREIGN = {
    **IDS,
    "trajectoryId": "t",
    "objective": "Grüße",
    "createdAt": "2026-01-02T03:04:05Z",
    "provider": "local-playwright",
    "steps": [
        {"stepId": "one", "status": "committed", "action": WAIT},
        {"stepId": "two", "status": "failed", "kind": "tool_call", "toolCall": CALL | {"latencyMs": 12, "error": "No"}},
    ],
}
LINE = json.dumps(FOREIGN, ensure_ascii=False)


@pytest.mark.parametrize("name", ["runs.json", "runs.protocol.jsonl"])
def test_exported_runs_come_back_with_the_same_steps(made, name, tmp_path):
    runs = [made.function, made.model]
    read = aci.read_trajectories(aci.export(runs, tmp_path / name))
    assert read == [run.trajectory for run in runs]
    ours, theirs = made.function.to_frame(), read.to_frame().query("run_id == @made.function.id")
    shared = ["run_id", "step", "kind", "status", "error"]
    pd.testing.assert_frame_equal(theirs[shared], ours[shared])
    assert list(map(json.loads, theirs.input)) == list(map(json.loads, ours.input))
    assert theirs.dtypes.drop("goal").equals(ours.dtypes)


@pytest.mark.parametrize(
    "text",
    [f"{LINE}\n{LINE}", f"\ufeff{LINE}\r\n\r\n{LINE}\r\n", json.dumps([FOREIGN] * 2, indent=1), f"[]\n[{LINE},{LINE}]"],
    ids=["lines", "from Windows", "array", "arrays"],
)
def test_another_producers_steps_get_our_columns(text, tmp_path):
    (path := tmp_path / "theirs.json").write_bytes(text.encode())
    frame = aci.read_trajectories(path).to_frame()
    assert list(frame.kind) == ["wait", "tool_call"] * 2
    wait, call = frame.iloc[0], frame.iloc[1]
    assert (wait.input, wait.reasoning, wait.goal) == ('{"selector":"#ready"}', "Let it load", "Grüße")
    assert (call.target, call.duration_ms, call.error) == ("search", 12, "No")
    assert call.started_at == pd.Timestamp("2026-01-02T03:04Z")


def test_half_an_emoji_and_the_year_zero_do_not_stop_a_frame(tmp_path):
    (path := tmp_path / "odd.json").write_text(LINE.replace('"No"', r'"No \ud83d"').replace("2026", "0000"), "utf-8")
    call = aci.read_trajectories(path).to_frame().iloc[1]
    assert call.error == r"No \ud83d" and call.started_at is pd.NaT


def test_folders_and_patterns_give_each_file_once(tmp_path):
    folder = tmp_path / "logs [old]"
    for name in ("a.json", "deep/b.JSONL", ".ipynb_checkpoints/a.json", "notes.txt"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(LINE, "utf-8")
    assert len(aci.read_trajectories([folder, folder / "a.json"])) == 2
    assert len(aci.read_trajectories(tmp_path / "**/*.json")) == 1
    with pytest.raises(aci.InvalidInput, match="No file matches"):
        aci.read_trajectories(tmp_path / "*.jsonl")


def test_a_pattern_works_in_a_folder_with_brackets_and_joined_files_keep_their_marks(tmp_path, monkeypatch):
    (folder := tmp_path / "logs [old]").mkdir()
    (folder / "a.jsonl").write_bytes(f"{LINE}\r\n".encode("utf-8-sig") * 2)
    monkeypatch.chdir(folder)
    assert [t.objective for t in aci.read_trajectories(["*.jsonl", folder])] == ["Grüße"] * 2


@pytest.mark.parametrize(("name", "kind"), [("a.atif.json", "ATIF"), ("a.chat.jsonl", "a chat example")])
def test_another_of_our_exports_is_named(made, name, kind, tmp_path):
    with pytest.raises(aci.InvalidInput, match=f"It is {kind}"):
        aci.read_trajectories(made.model.export(tmp_path / name))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (f"{LINE}\n\n{LINE.replace('03:04Z', 'noon')}".encode(), r"line 3: .*steps\[1\]\.toolCall\.invokedAt"),
        (json.dumps([FOREIGN | {"objective": 7}], indent=1).encode(), "line 7: .*objective"),
        (f"{LINE}\n{LINE[:-1]}\n{LINE}".encode(), "line 2: not valid JSON"),
        (b'[\n{\n"a": 1,\n}]', "line 3: not valid JSON"),
        (b"[\n 3]", "line 2: expected a trajectory"),
        (f"\n{LINE}".encode("cp1252", "ignore"), "line 2: not UTF-8"),
        (LINE.encode("utf-16"), "line 1: not UTF-8"),
        (b"[" * 100_000, "line 1: not valid JSON"),
        (b" \n", "is empty"),
    ],
    ids=["field", "indented field", "cut line", "comma", "no object", "encoding", "UTF-16", "too deep", "empty"],
)
def test_a_bad_file_names_its_line_and_field(data, message, tmp_path):
    (path := tmp_path / "bad.jsonl").write_bytes(data)
    with pytest.raises(aci.InvalidInput, match=rf"bad\.jsonl.*{message}"):
        aci.read_trajectories(path)
