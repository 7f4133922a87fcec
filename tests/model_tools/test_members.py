import anthropic.types
import pytest

import aci_sdk as aci
from aci_sdk.model_tools.browser_members import OFF_BY_DEFAULT
from aci_sdk.model_tools.members import TOOLSETS
from aci_sdk.protocol import ActionKind
from tests.support.probes import in_page

PAGE = """<title>Kit</title><body style="margin:0;height:3000px"><button style="width:200px;height:100px">Go</button>
<input id=f aria-label=Name><input id=file type=file aria-label=File><a href=# style="position:absolute;top:2500px">Far away</a>
<script>console.log("hello"); seen = []; for (const t of "click dblclick auxclick mousedown mouseup mousemove keyup".split(" "))
addEventListener(t, e => seen.push([t, e.key ?? e.detail, e.clientX ?? e.button].join()))</script>"""


def at(x, y=50):
    return {"type": "coordinate", "x": x, "y": y}


def ref(element):
    return {"type": "ref", "ref": element.ref}


@pytest.fixture
def me(computer, show):
    show(PAGE)
    return computer.as_agent("Use the tools", approve=lambda question: True)


@pytest.mark.parametrize(("toolset", "count"), [("computer", 17), ("browser", 31)])
def test_our_inputs_have_the_fields_of_anthropics_types(toolset, count):
    assert len(TOOLSETS[toolset]) == count
    for name, ours in TOOLSETS[toolset].items():
        theirs = getattr(anthropic.types, f"{toolset}_{name}_input".title().replace("_", ""))
        fields = [
            {f.alias or key: f.is_required() for key, f in model.model_fields.items()} for model in (ours, theirs)
        ]
        assert fields[0] == fields[1], name


def test_every_browser_member_runs(computer, me, site, tmp_path):
    called = set()

    def call(member, **input):
        called.add(member)
        result = me.call_tool("browser", member, input, enable=OFF_BY_DEFAULT)
        assert not result.is_error, result.text
        return result

    page = me.observe(scope="page")
    for member, input, event in [
        ("left_click", {"target": ref(page.find("button", "Go"))}, "click,1,100"),
        ("right_click", {"target": at(11)}, "mousedown,1,11"),
        ("middle_click", {"target": at(12), "modifiers": None}, "auxclick,1,12"),
        ("double_click", {"target": at(13)}, "dblclick,2,13"),
        ("triple_click", {"target": at(14)}, "click,3,14"),
        ("hover", {"target": at(15)}, "mousemove,0,15"),
        ("mouse_move", {"target": at(16)}, "mousemove,0,16"),
        ("left_mouse_down", {"target": at(17)}, "mousedown,1,17"),
        ("left_mouse_up", {"target": at(18)}, "mouseup,1,18"),
        ("left_click_drag", {"from": at(19), "target": at(90)}, "mouseup,1,90"),
        ("form_input", {"target": ref(page.find("textbox")), "value": 12}, "keyup,2,"),
        ("type", {"text": "ab"}, "keyup,b,"),
        ("key", {"text": "BackSpace", "repeat": 1}, "keyup,Backspace,"),
        ("hold_key", {"text": "shift", "duration": 0.01}, "keyup,Shift,"),
    ]:
        call(member, **input)
        assert event in in_page(computer, "seen.splice(0)"), member
    assert call("javascript_exec", text="f.value").text == "12a"
    assert 'button "Go" [ref_' in call("read_page", filter="interactive").text
    assert "Far away" not in call("read_page").text
    assert "Far away" in call("find", query="the link that is far away").text
    assert "Far away" in call("get_page_text").text
    assert (call("read_console").text, call("read_network").text.split()[:3]) == (
        "[log] hello",
        ["GET", page.url, "200"],
    )
    call("scroll", target=at(500), scroll_direction="down")
    assert in_page(computer, "scrollY") == 300
    assert "Far away" in call("scroll_to", target=ref(page.find("link"))).page.text
    assert call("screenshot").picture.open().size == (1280, 720)
    assert call("zoom", region=[0, 0, 90, 90]).picture.open().size == (720, 720)
    call("wait", duration=0.01)
    state = call("new_tab").to_wire()["browser_state"]
    assert (state["state_changes"][0], state["tabs"][1]["active"]) == ({"type": "tab_opened", "tab_id": "tab_2"}, True)
    assert "Second" in call("navigate", url=site.page("<title>Second</title>")).text
    assert "Far away" in call("get_page_text", tab_id="tab_1").text
    assert "tab_1 (active): 'Kit'" in call("switch_tab", tab_id="tab_1").text
    call("close_tab", tab_id="tab_2")
    assert "tab_2" not in call("list_tabs").text
    upload = me.call_tool(
        "browser", "file_upload", {"target": ref(page.find(name="File")), "paths": [__file__]}, enable=OFF_BY_DEFAULT
    )
    assert "only from the folders" in upload.text
    assert called | {"file_upload"} == set(TOOLSETS["browser"])


def test_bad_calls_come_back_as_errors_and_reach_nothing(computer, me):
    for toolset, member, input, code in [
        *[("browser", member, {}, "member_disabled") for member in OFF_BY_DEFAULT],
        ("browser", "fly", {}, "unknown_member"),
        ("phone", "wait", {}, "unknown_member"),
        ("browser", "wait", {"duration": 31}, "invalid_input"),
        ("computer", "wait", {"duration": 9999}, "invalid_input"),
        ("computer", "key", {"text": "a", "repeat": 101}, "invalid_input"),
        ("computer", "left_click", {"coordinate": [-1, 5]}, "invalid_input"),
        ("computer", "left_click", {"coordinate": [5, 5], "extra": 1}, "invalid_input"),
        ("computer", "left_click", "text", "invalid_input"),
        ("computer", "zoom", {"region": [0, 0, 5000, 5]}, "invalid_input"),
        ("browser", "scroll", {"target": at(5), "scroll_direction": "down", "scroll_amount": 11}, "invalid_input"),
        ("browser", "left_click", {"target": {"type": "ref", "ref": "ref_999"}}, "action_failed"),
        ("browser", "navigate", {"url": "file:///"}, "policy_denied"),
    ]:
        wire = me.call_tool(toolset, member, input).to_wire()
        assert (wire["is_error"], wire["error"]) == (True, code), member
    assert in_page(computer, "seen.filter(event => !event.startsWith('mousemove'))") == []


def test_a_models_frame_and_the_grid_are_scaled_and_announced_in_screen_pixels(computer, me):
    result = me.call_tool("computer", "left_click", {"coordinate": [40, 20]}, model_frame=(640, 360))
    me.call_tool("computer", "left_click", {"coordinate": [125, 100]}, coordinate_space="normalized_1000")
    assert in_page(computer, "seen.filter(event => event.startsWith('click'))") == ["click,1,80", "click,1,160"]
    assert result.to_wire()["screen"] == {
        "width": 1280,
        "height": 720,
        "scale": 2,
        "frame_width": 640,
        "frame_height": 360,
    }
    event = computer.action_events()[-1]
    where = {"x": 160, "y": 72, "screen_w": 1280, "screen_h": 720}
    assert event["type"] == "computer.action"
    assert event["data"] == {"toolset": "computer", "member": "left_click", **where, "run_id": me.run.id, "ok": True}


def intent(kind, target=None, key=None, **input):
    ids = {"schemaVersion": "1.0", "actionId": "a", "runId": "r", "sessionId": "s", "reason": "A test"}
    return (
        ids
        | {"kind": kind, "input": input}
        | ({"targetRef": target.ref} if target else {})
        | ({"idempotencyKey": key} if key else {})
    )


def test_all_17_kinds_of_intent_work(site, tmp_path):
    site.serve("/file", "data", headers={"Content-Disposition": "attachment"})
    url = site.page("""<body style="height:3000px"><input id=f aria-label=Name><select id=s><option>A<option>B</select><a href=/file>Get</a>
        <input id=u type=file aria-label=File><button onmouseover="window.over = 1" onclick="said.push(prompt('Name?'))">Ask</button><script>said = []</script>""")
    with aci.Computer(uploads=tmp_path) as computer, computer.as_agent("All", approve=lambda q: True) as me:
        page = me.execute(intent("navigate", url=url)).page
        name, ask, file = (
            page.find(name="Name"),
            page.find(name="Ask"),
            me.execute(intent("download", page.find("link"))).value,
        )
        for step in [
            intent("type", name, text="ab"),
            intent("press", key=None, keys="Backspace"),
            intent("select", page.find("combobox"), value="B"),
            intent("file.upload", page.find(name="File"), files=[file]),
            intent("hover", ask),
            *(
                intent("click", ask),
                intent("dialog.accept", promptText="yes"),
                intent("click", ask),
                intent("dialog.dismiss"),
            ),
            *(intent("scroll"), intent("wait", timeMs=5), intent("screenshot")),
            *(intent("tab.open"), intent("tab.focus", pageId="tab_1"), intent("tab.close", pageId="tab_2")),
        ]:
            me.execute(step)
        assert me.execute(intent("extract", name)).value == "a"
        assert in_page(computer, "[s.value, u.files[0].size, over, said, scrollY > 0]") == [
            "B",
            4,
            1,
            ["yes", None],
            True,
        ]
        assert len(computer.tabs()) == 1
    assert {step.action.kind for step in me.run.trajectory.steps} == set(ActionKind)


def test_an_idempotency_key_acts_once(computer, me):
    go, name = me.observe().find("button", "Go"), me.observe().find("textbox")
    for _ in range(2):
        assert me.execute(intent("click", go, key="once")).page.title == "Kit"
    with pytest.raises(aci.InvalidInput, match="different action"):
        me.execute(intent("click", name, key="once"))
    assert in_page(computer, "seen.filter(event => event.startsWith('click'))") == ["click,1,100"]
