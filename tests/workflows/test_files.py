import io
import json

import pandas as pd
import pytest

import aci_sdk as aci


def document(url="http://shop.test/?q={{item}}&zip={{zip_code}}", title="Grüße", required=True):
    return {
        "schemaVersion": "1.0",
        "workflowId": "w",
        "title": title,
        "description": "Search",
        "sourceRunId": "r",
        "provider": "local-playwright",
        "inputs": [
            {"name": "item", "description": "What to buy", "required": required},
            {"name": "zip_code", "description": "Where to"},
        ],
        "steps": [{"id": "s", "kind": "navigate", "input": {"url": url}, "reason": "Open"}],
        "safety": {},
        "createdAt": "2026-01-02T03:04Z",
    }


TEXT = json.dumps(document(), ensure_ascii=False, indent=1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_workflow_as_windows_saves_it_is_the_same(encoding, tmp_path):
    (path := tmp_path / "w.json").write_text(TEXT, encoding, newline="\r\n")
    assert aci.Workflow.load(path) == aci.Workflow(document())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (TEXT.encode("cp1252"), ", line 4: not UTF-8"),
        (b"", " is empty"),
        (b"PK\x03\x04\xff\xff", " is a zip archive"),
        (b'{"trajectoryId": "t"}', " is a trajectory"),
        (TEXT.replace('"navigate"', '"go"').encode(), r": .*steps\[0\]\.kind"),
    ],
)
def test_a_bad_workflow_file_is_named_with_its_cause(data, cause, tmp_path):
    (path := tmp_path / "w.json").write_bytes(data)
    with pytest.raises(aci.InvalidInput, match=rf"w\.json{cause}"):
        aci.Workflow.load(path)


def test_a_workflow_is_saved_readably_into_a_new_folder(tmp_path):
    path = aci.Workflow(document()).save(tmp_path / "new" / "w.json")
    assert "Grüße" in path.read_text("utf-8")


def add_skill(path, version, created_at="2026-01-02T03:04Z", title=None):
    manifest = {"schemaVersion": "1.0", "skillId": "s", "name": "search", "description": "Search", "workflowId": "w"}
    manifest |= {"version": version, "createdAt": created_at}
    path.write_text(json.dumps({"manifest": manifest, "workflow": document(title=title or version)}))


def test_the_newest_skill_is_chosen_however_its_file_is_written(tmp_path):
    skills = aci.Skills(tmp_path)
    (tmp_path / "._a.json").write_bytes(b"\0\5\26\7")
    add_skill(tmp_path / "a.json", "9.0.0")
    add_skill(tmp_path / "B.JSON", "10.0.0")
    assert skills["search"].spec.title == "10.0.0"
    add_skill(tmp_path / "c.json", "9.1.0", "2026-01-02T03:04:15Z")
    assert skills["search"].spec.title == "9.1.0"
    with pytest.raises(aci.InvalidInput, match="is a file"):
        aci.Skills(tmp_path / "a.json")


def test_a_copy_of_a_skill_does_no_harm_until_it_differs(tmp_path):
    add_skill(tmp_path / "a.json", "1.0.0")
    add_skill(tmp_path / "a - Copy.json", "1.0.0")
    assert len(aci.Skills(tmp_path).tools()) == 1
    add_skill(tmp_path / "a - Copy.json", "1.0.0", title="Edited")
    with pytest.raises(aci.InvalidInput, match=r"Copy\.json and .*a\.json differ"):
        aci.Skills(tmp_path)["search"]


def mapped(workflow, frame):
    return workflow.map(frame, approve=lambda question: True, progress=False, concurrency=1)


def opened(site):
    return [hit.path.partition("?")[2] for hit in site.hits if "?" in hit.path]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("item,zip_code\nmug,10115\n,\n", {}),
        ("\ufeffItem , ZIP code\r\nmug , 10115\r\n ,\r\n", {"dtype": str, "keep_default_na": False}),
        ("item,zip_code\nmug,10115\n,\n", {"index_col": "zip_code"}),
    ],
    ids=["clean", "typed by hand", "indexed"],
)
@pytest.mark.parametrize("required", [True, False])
def test_a_sheet_of_inputs_gives_each_value_and_replays_no_empty_row(site, text, options, required):
    workflow = aci.Workflow(document(site.page("Hi", "/find") + "?q={{item}}&zip={{zip_code}}", required=required))
    done = mapped(workflow, pd.read_csv(io.StringIO(text), **options))
    assert list(done.state) == ["completed", "failed"]
    assert opened(site) == ["q=mug&zip=10115"]


@pytest.mark.parametrize(
    ("text", "cause"), [("item;zip_code\nmug;1", "semicolons"), ("Item,ITEM\na,b", "several columns for 'item'")]
)
@pytest.mark.parametrize("required", [True, False])
def test_a_sheet_of_inputs_that_cannot_be_read_says_why(text, cause, required):
    with pytest.raises(aci.InvalidInput, match=cause):
        mapped(aci.Workflow(document(required=required)), pd.read_csv(io.StringIO(text)))


def test_a_number_that_lost_digits_on_its_way_from_a_file_is_not_entered(computer, site):
    with computer.record("Find") as run:
        computer.navigate(site.page("Hi", "/find") + "?id=00123")
    workflow, text = (
        run.to_workflow({"id": "00123"}),
        "id,note\n01067,a\n10115,b\n9007199254740993,c\n,d\n1.23457E+15,e\n",
    )
    errors = mapped(workflow, pd.read_csv(io.StringIO(text))).error
    assert "leading zeros" in errors[0] and "last digits" in errors[2] and "last digits" in errors[4]
    assert errors.isna()[1], errors[1]
    assert opened(site) == ["id=00123", "id=10115"]
    mapped(workflow, pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False))
    assert opened(site)[2:5] == ["id=01067", "id=10115", "id=9007199254740993"]


def test_a_skill_is_a_tool_in_a_loop_of_your_own_and_waits_for_its_element(computer, site, tmp_path):
    button = "<button onclick=fetch('/pressed')>Press</button>"
    url = site.page(button)
    with computer.record("Press it") as run:
        computer.click(computer.navigate(url).find("button"))
    skills = aci.Skills(tmp_path)
    skills.publish(run.to_workflow(), "press it")
    site.page(f"<body><script>setTimeout(() => document.body.innerHTML = `{button}`, 1700)</script>", "/page0")
    call = {"id": "1", "type": "function", "function": {"name": "skill_press_it", "arguments": "{}"}}
    response = {"choices": [{"finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": [call]}}]}
    with computer.as_agent("Press", ask="irreversible") as me:
        [reply, *_] = aci.Tools(me, "chat:any", tools=skills.tools()).execute(response)
    assert (site.count("/pressed"), reply["content"][:5]) == (2, "Done.")


def test_tools_takes_one_member_to_enable_and_refuses_an_unknown_one(computer):
    with computer.as_agent("Look") as me:
        one, listed = (
            aci.Tools(me, "anthropic:claude-sonnet-5-5", enable=e) for e in ("read_console", ["read_console"])
        )
        assert one.definitions == listed.definitions != aci.Tools(me, "anthropic:claude-sonnet-5-5").definitions
        with pytest.raises(aci.InvalidInput, match="not 'read_consol'"):
            aci.Tools(me, "anthropic:claude-sonnet-5-5", enable="read_consol")
