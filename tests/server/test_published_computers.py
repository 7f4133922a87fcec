"""`/api/v1/computers`, and `/v1/computers` through Allternit's own driver."""

import base64
import io
import json

import pytest
from allternit_computer_driver import AllternitApiError, AllternitComputers
from PIL import Image

import aci_sdk as aci
from tests.support.vendor_stand_ins import ChatStandIn, Function

PAGE = """<form action=/sent style="position:fixed;inset:0">
<input name=q style="display:block;width:100%;height:50%"><button style="width:100%;height:50%">Next</button></form>"""
CLICK = {"toolset": "computer", "member": "left_click", "input": {"coordinate": [100, 600]}}


def browser(member, **input):
    return {"toolset": "browser", "member": member, "input": input}


class Remote:
    """An agent token's local computer."""

    def __init__(self, gateway):
        self.owner, self.agent = gateway.http, gateway.client(gateway.agent_token())
        wanted = {"kind": "local", "owner_type": "user", "resolution": "1920x1080"}
        self.id = self.agent.post("/api/v1/computers", json=wanted).raise_for_status().json()["id"]
        self.path = f"/api/v1/computers/{self.id}"

    def call(self, call, **more):
        response = self.agent.post(f"{self.path}/toolset", json=call | more)
        return response.status_code, response.json()

    def approved(self, call, **more):
        status, hold = self.call(call, **more)
        assert (status, hold["error"]) == (409, "approval_required")
        self.owner.post(f"/api/aci/handoff/{hold['approval_id']}/approve").raise_for_status()
        return self.call(call, approval_grant=hold["approval_id"], **more)


@pytest.fixture(scope="module")
def kept(gateway):
    remote = Remote(gateway)
    yield remote
    assert remote.agent.post(f"{remote.path}/delete").status_code == 204
    assert not list(gateway.home.glob(f"*/{remote.id}"))
    remote.agent.close()


@pytest.fixture
def remote(kept, site):
    assert kept.approved(browser("navigate", url=site.page(PAGE)))[0] == 200
    yield kept
    kept.agent.post(f"{kept.path}/control/release")


def test_allternits_driver_creates_acts_is_held_approves_and_goes_on(gateway, site):
    driver, asked = AllternitComputers(gateway.token, gateway.url), []
    id = driver.create("Mine", metadata={"team": "a"})["id"]
    assert driver.get(id)["metadata"] == {"team": "a"}
    driver.toolset_with_approval(id, browser("navigate", url=site.page(PAGE)), lambda hold: True)
    assert driver.toolset_with_approval(id, CLICK, asked.append)["is_error"]
    assert (asked[0]["member"], asked[0]["risk"], site.count("/sent")) == ("left_click", "risky", 0)
    result = driver.toolset_with_approval(id, CLICK, lambda hold: True)
    assert "/sent" in result["browser_state"]["tabs"][0]["url"]
    first = driver.events(id, limit=1)
    assert [event["data"]["member"] for event in driver.events(id, first["next_cursor"])["data"]] == ["left_click"]
    assert [len(driver.schema(id, name)["members"]) for name in ("computer", "browser")] == [17, 31]
    assert driver.toolset(id, {"toolset": "computer", "member": "read_ui"})["error"] == "unimplemented"

    def code(call, *arguments):
        with pytest.raises(AllternitApiError) as raised:
            call(*arguments)
        return raised.value.status, raised.value.code

    stranger = AllternitComputers(gateway.agent_token(), gateway.url)
    assert stranger.list()["data"] == []
    assert code(stranger.toolset, id, CLICK) == (404, "computer_not_found")
    assert code(stranger.approve, id, asked[0]["id"]) == (403, "approval_requires_owner")
    assert driver.stop(id)["status"] == "stopped"
    assert code(driver.toolset, id, CLICK) == (409, "computer_not_running")
    assert driver.start(id)["status"] == "running"
    assert driver.delete(id)["status"] == "deleted"
    assert code(driver.get, id) == (404, "computer_not_found")


def test_a_grant_is_for_one_call_once_and_a_held_call_halts_its_turn(remote, site):
    shot = {"toolset": "computer", "member": "screenshot", "turn_id": "t", "call_index": 1}
    _, hold = remote.call(CLICK, turn_id="t")
    id = hold["approval_id"]
    handoff, status = f"/api/aci/handoff/{id}", lambda: remote.agent.get(f"/api/aci/approvals/{id}").json()["status"]
    assert remote.agent.get(handoff).json()["args"]["target"] == 'button "Next"'
    assert remote.call(shot)[1]["error"] == "not_executed"
    assert remote.call(CLICK, approval_grant=id)[1]["reason"] == "That approval is pending."
    assert (remote.agent.post(f"{handoff}/approve").status_code, status()) == (403, "pending")
    assert (remote.owner.post(f"{handoff}/approve").json()["scope"], status()) == ("once", "approved")
    assert remote.call(CLICK | {"member": "double_click"}, approval_grant=id)[0] == 403
    remote.owner.post(f"{remote.path}/control/take")
    assert (remote.call(CLICK, approval_grant=id)[0], status(), site.count("/sent")) == (423, "approved", 0)
    remote.owner.post(f"{remote.path}/control/release")
    with remote.agent.stream("GET", f"{remote.path}/toolset/events") as events:
        assert remote.call(CLICK, approval_grant=id, turn_id="t")[0] == 200
        event = json.loads(next(line for line in events.iter_lines() if line.startswith("data: "))[6:])
    assert (event["data"]["x"], event["data"]["y"], event["data"]["screen_w"]) == (134, 806, 1920)
    assert (remote.call(CLICK, approval_grant=id)[0], status(), site.count("/sent")) == (403, "consumed", 1)
    image = Image.open(io.BytesIO(base64.b64decode(remote.call(shot)[1]["content"][0]["data"])))
    assert (image.format, image.size) == ("PNG", (1429, 804))

    denied = f"/api/aci/handoff/{remote.call(CLICK)[1]['approval_id']}"
    assert remote.owner.post(f"{denied}/deny").json()["status"] == "denied"
    assert remote.owner.post(f"{denied}/approve").status_code == 409


@pytest.mark.parametrize(
    ("call", "status", "error"),
    [
        (browser("fly"), 400, "unknown_member"),
        (browser("wait", duration=0, extra=1), 400, "invalid_input"),
        (browser("javascript_exec", text="1"), 403, "member_disabled"),
        (browser("hover", target={"type": "ref", "ref": "ref_999"}), 200, "action_failed"),
        (browser("screenshot") | {"run_id": "another"}, 423, "computer_controlled_elsewhere"),
    ],
)
def test_a_refusal_has_the_shape_of_a_result(kept, call, status, error):
    kept.call(browser("list_tabs"))
    got, result = kept.call(call)
    assert (got, result["error"], result["is_error"], result["screen"]["width"]) == (status, error, True, 0)


def test_the_person_needs_control_and_keeps_it_from_the_agent(remote, site):
    owner, agent, path = remote.owner, remote.agent, remote.path
    click = {"action": "click", "x": 1900, "y": 100}
    refused = owner.post(f"{path}/mouse", json=click)
    assert (refused.status_code, refused.json()["control"]["holder"]["kind"]) == (423, "agent")
    assert agent.post(f"{path}/control/release").json() == {"released": True, "control": None}
    assert owner.post(f"{path}/mouse", json=click).json()["error"] == "take_control_first"
    assert agent.post(f"{path}/control/take").status_code == 403
    assert owner.post(f"{path}/control/take").json()["control"]["holder"]["kind"] == "user"
    assert owner.post(f"{path}/mouse", json=click, headers={"x-allternit-device-id": "phone"}).status_code == 423
    owner.post(f"{path}/mouse", json=click).raise_for_status()
    owner.post(f"{path}/keyboard", json={"action": "type", "text": "tea"}).raise_for_status()
    assert (remote.call(CLICK)[0], remote.call(browser("screenshot"))[0]) == (423, 200)
    assert agent.post(f"{path}/control/release").json()["control"]["holder"]["kind"] == "user"
    assert Image.open(io.BytesIO(owner.get(f"{path}/screenshot").content)).size == (1920, 1080)
    owner.post(f"{path}/control/release")

    enter = {"action": "key", "key": "Return"}
    hold = agent.post(f"{path}/keyboard", json=enter).json()
    assert (hold["error"], site.count("/sent")) == ("confirmation_required", 0)
    owner.post(f"/api/aci/handoff/{hold['approval_id']}/approve")
    agent.post(f"{path}/keyboard", json=enter, params={"approvalId": hold["approval_id"]}).raise_for_status()
    assert site.hits[-1].path == "/sent?q=tea"


def test_files_stay_in_the_computers_folder_and_there_is_no_shell(kept, gateway, tmp_path):
    def upload(path):
        return kept.agent.post(f"{kept.path}/files/upload", params={"path": path}, content=b"tea").status_code

    def download(path):
        return kept.agent.get(f"{kept.path}/files/download", params={"path": path})

    (tmp_path / "outside.txt").write_text("private")
    (gateway.home / "computers" / kept.id / "files" / "link").symlink_to(tmp_path)
    assert (upload("/notes/a.txt"), download("notes/a.txt").content, upload("notes/a.txt")) == (200, b"tea", 403)
    for path in ("../computer.json", "link/outside.txt", "/", "a\0b"):
        assert (upload(path), download(path).status_code) == (400, 400)
    assert [download(path).status_code for path in (str(tmp_path / "outside.txt"), "notes")] == [404, 404]
    sending = browser("file_upload", target={"type": "ref", "ref": "ref_1"}, paths=["link/outside.txt"])
    assert "outside this computer's folder" in kept.call(sending, enable=["file_upload"])[1]["content"][0]["text"]
    assert "no shell" in kept.agent.post(f"{kept.path}/shell", json={"command": ["ls"]}).json()["message"]


def test_our_client_drives_a_computer_through_the_toolset_route(gateway, site):
    owner, held = aci.Gateway(gateway.url, gateway.token), []
    id = gateway.http.post("/v1/computers").json()["id"]
    with owner.drive(id, approve=lambda question: not held.append(question.action)) as computer:
        page = computer.navigate(site.page(PAGE))
        computer.scroll("down")
        computer.type("milk", into=page.find("textbox"))
        computer.click((10, 10))
        computer.press("ctrl+a")
        computer.type("tea")
        assert computer.click(page.find("button", "Next")).url == f"{site.url}/sent?q=tea"
    assert held == ["navigate", "form_input", "left_click", "left_click"]
    gateway.http.delete(f"/v1/computers/{id}")


def test_a_model_manages_files_with_the_computers_tool(kept, gateway, computer):
    tool = aci.Gateway(gateway.url, kept.agent.headers["Authorization"].split()[1]).computers_tool()
    file = {"computer_id": kept.id, "path": "from model.txt"}
    calls = [{"action": "list"}, {"action": "write_file", "text": "thé", **file}, {"action": "read_file", **file}]
    with ChatStandIn() as chat:
        chat.turns += [
            [Function("computers", call) for call in [*calls, {"action": "stop", "computer_id": ".."}]],
            "Done.",
        ]
        computer.run("Keep a note", model=aci.ModelAgent(chat.model, base_url=chat.url, tools=[tool])).result()
    listed, _, read, stopped = [m["content"] for m in chat.received[-1]["messages"] if m["role"] == "tool"]
    assert ([entry["id"] for entry in json.loads(listed)], read) == ([kept.id], "thé")
    assert "is not an id" in stopped
    assert (gateway.home / "computers" / kept.id / "files" / "from model.txt").read_text("utf-8") == "thé"
