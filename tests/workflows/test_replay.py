import asyncio
import json

import pandas as pd
import pytest

import aci_sdk as aci
from aci_sdk.backend import Request
from aci_sdk.protocol import BrowserSkillManifest, BrowserWorkflowSpec
from aci_sdk.threads import submit
from aci_sdk.toolset import actions as act
from checks.replay import judge, record_purchase
from tests.support.probes import in_page
from tests.workflows.redesigns import ChangingShop

FORM = '<h1>Note</h1><form action="/save"><label>Text <input name="text"></label><button>Show</button></form>'


def yes(question):
    return True


def replay(computer, workflow, inputs=None, **options):
    return computer.replay(workflow, inputs, **{"approve": yes, "ask": "irreversible", "patience": 0} | options).wait()


def saved(site):
    return [hit.path.partition("=")[2] for hit in site.hits if hit.path.startswith("/save")]


def record_click(computer, url, role, name, which=0):
    with computer.record("Click") as run:
        computer.click(computer.navigate(url).find_all(role, name)[which])
    return run.to_workflow()


@pytest.fixture
def note(computer, site):
    site.page('<p role="status" id="s"></p><script>s.append(location.search + document.cookie)</script>', "/save")
    with computer.record("Note hello") as run:
        page = computer.navigate(site.page(FORM, "/form"))
        computer.type("hello", into=page.find("textbox"))
        computer.read(computer.click(page.find("button")).find("status"))
    site.hits.clear()
    return run.to_workflow({"text": "hello"})


def test_replay_survives_redesigns_and_operates_nothing_wrong(computer):
    with ChangingShop() as shop:
        workflow = record_purchase(computer, shop)
        verdicts = [judge(computer, shop, workflow, seed) for seed in (0, 1)]
        assert "oracle" not in computer.observe("dom").text
    assert {v.solvable for v in verdicts} == {True, False}
    assert [(v.solved, v.wrong) for v in verdicts] == [(v.solvable, []) for v in verdicts]


def test_a_choice_is_flagged_and_never_made_for_another_input(computer, shop):
    computer.navigate(shop.url)
    run = computer.run("Buy the cheapest kettle", aci.demo.shopper, approve=yes).wait()
    with pytest.warns(UserWarning, match="picked from several|can't reproduce") as warned:
        workflow = run.to_workflow({"item": "kettle"})
    assert len(warned) == 2
    with pytest.raises(aci.InvalidInput, match="picked from several"):
        computer.replay(workflow, {"item": "toaster"})
    assert replay(computer, workflow, {"item": "kettle"}, approve=lambda q: False).end_reason == "denied"
    assert len(shop.orders) == 1


def test_inputs_are_checked_first_and_typed_literally(note, site, tmp_path):
    assert aci.Workflow.load(note.save(tmp_path / "note.json")) == note
    assert "ref_" not in json.dumps(BrowserWorkflowSpec.parse((tmp_path / "note.json").read_text()).to_wire())
    with aci.Computer(secrets={"pw": aci.Secret("hunter2-x", site.host)}) as computer:
        for inputs, why in [
            ({}, "No value"),
            ({"text": "a", "txt": "b"}, "no input"),
            ({"text": "a\nb"}, "line break"),
        ]:
            with pytest.raises(aci.InvalidInput, match=why):
                computer.replay(note, inputs)
        assert site.hits == []
        assert replay(computer, note, {"text": "{{pw}}"}).result() == "?text=%7B%7Bpw%7D%7D"
    assert saved(site) == ["%7B%7Bpw%7D%7D"]


def test_a_file_adds_approvals_and_removes_none(computer, note):
    asked, document = [], note.spec.to_wire()
    replay(computer, note, {"text": "a"}, ask="risky", approve=lambda q: not asked.append(q.action))
    assert "click" in asked
    document["safety"]["requiresApprovalFor"], asked = ["type"], []
    replay(computer, document, {"text": "a"}, approve=lambda q: not asked.append(q.action))
    assert asked == ["type"]


def test_a_password_becomes_a_secret_input_and_an_expired_login_is_named(computer, shop):
    with computer.record("Sign in") as signing_in:
        page = computer.navigate(f"{shop.url}/login")
        computer.type("demo", into=page.find("textbox", "User name"))
        computer.type("demo-password\n", into=page.find("textbox", "Password"))
    with computer.record("Orders") as listing:
        computer.navigate(f"{shop.url}/orders")
        computer.tables()
    sign_in, orders = signing_in.to_workflow(), listing.to_workflow()
    assert sign_in.inputs["password"].secret
    assert "demo-password" not in json.dumps(sign_in.spec.to_wire())
    with aci.Computer(secrets={"password": aci.Secret("demo-password", "127.0.0.1")}) as other:
        with pytest.raises(aci.LoginExpired):
            replay(other, orders).result()
        assert "password don’t match" in replay(other, sign_in, {"password": "not-this-one"}).error
        replay(other, sign_in).result()
        assert list(replay(other, orders).result()[0]) == ["Order", "Items", "Delivery", "Total"]
    assert "not-this-one" not in aci.history().events().to_csv()


def test_it_waits_for_the_recorded_page_and_reaches_into_shadow_roots(computer, site):
    site.page('<div id="a"></div><script>const root = (el) => el.attachShadow({mode: "open"}); const r = root(a); r.innerHTML = "<p></p>";'
              'root(r.firstChild).innerHTML = `<button onclick="fetch(\'/done\')">Next</button>`</script>', "/second")  # fmt: skip
    first = "<button onclick=\"fetch('/first'); setTimeout(() => location = '/second', %d)\">Next</button>"
    with computer.record("Go on twice") as run:
        computer.click(computer.navigate(site.page(first % 0, "/start")).find("button"))
        computer.click(computer.observe().find("button"))
    site.page(first % 800, "/start")
    replay(computer, run.to_workflow(), patience=20).result()
    assert (site.count("/first"), site.count("/done")) == (2, 2)


def test_a_row_is_found_by_its_text_and_its_twin_is_never_clicked(computer, site):
    def rows(*numbers):
        cells = (f"<tr><td>Invoice {n}<td><button onclick=\"fetch('/open{n}')\">Open</button>" for n in numbers)
        return site.page(f"<table>{''.join(cells)}</table>", "/rows")

    workflow = record_click(computer, rows(17, 18), "button", "Open", 1)
    rows(18, 19, 17)
    replay(computer, workflow).result()
    rows(17)
    with pytest.raises(aci.ReplayFailed, match="Invoice 17"):
        replay(computer, workflow).result()
    assert [site.count(f"/open{n}") for n in (17, 18, 19)] == [0, 2, 0]


@pytest.mark.parametrize("card", ["<table><tr><td>Invoice {0}<td>{1}</table>", "<h2>Invoice {0}</h2>{1}"])
def test_printed_python_tells_twins_apart(computer, site, card):
    def cards(*numbers):
        html = (card.format(n, f"<button onclick=\"fetch('/open{n}')\">Open</button>") for n in numbers)
        return site.page("".join(html), "/cards")

    with computer.record("Open") as run:
        computer.click(computer.navigate(cards(117, 118)).find_all("button")[1])
    exec(run.to_workflow({"number": 118}).to_python(), names := {})
    cards(118, 119, 117)
    names["workflow"](computer, "119")
    computer.run("Open", lambda me, goal: names["workflow"](me, "118"), approve=yes).result()
    cards(117)
    with pytest.raises(aci.ElementNotFound, match="Invoice 117"):
        names["workflow"](computer, "118")
    assert [site.count(f"/open{n}") for n in (117, 118, 119)] == [0, 2, 1]


def test_names_that_differ_only_in_their_vowel_marks_are_not_the_same(computer, site):
    def button(name):
        return site.page(f"<meta charset=utf-8><button onclick=\"fetch('/pressed')\">{name}</button>", "/marks")

    workflow = record_click(computer, button("काम"), "button", None)
    button("कीमा")
    assert "not on the page" in replay(computer, workflow).error
    workflow = record_click(computer, button("Gr\u00fcn"), "button", None)
    button("Gru\u0308n")
    replay(computer, workflow).result()
    assert site.count("/pressed") == 3


@pytest.mark.parametrize("box", ["", "<div>"])
def test_twins_outside_rows_are_told_apart_by_their_headings(computer, site, box):
    def launcher(*kinds):
        cards = (f"<h2>{kind}</h2><button onclick=\"fetch('/new{kind}')\">Python</button>" for kind in kinds)
        return site.page(box + "".join(cards), "/launcher")

    workflow = record_click(computer, launcher("Notebook", "Console"), "button", "Python")
    launcher("Console", "Terminal", "Notebook")
    replay(computer, workflow).result()
    launcher("Console")
    assert "stands under 'Console'" in replay(computer, workflow).error
    assert [site.count(f"/new{kind}") for kind in ("Notebook", "Console", "Terminal")] == [2, 0, 0]


def test_a_refused_form_with_a_password_field_is_quoted_and_is_no_expired_login(computer, site):
    site.page("<h1>Added</h1>", "/added")
    form = """<p id=p></p><input id=u aria-label=User><input type=password aria-label=Password>
        <button onclick="u.value == 'root' ? p.append('That name is taken.') : location = '/added'">Save</button>"""
    with computer.record("Add a user") as run:
        page = computer.type("maria", into=computer.navigate(site.page(form, "/add")).find("textbox", "User"))
        computer.read(computer.click(page.find("button")).find("heading"))
    error = replay(computer, run.to_workflow({"user": "maria"}), {"user": "root"}).error
    assert "That name is taken." in error
    assert "expired" not in error


def test_live_view_input_is_recorded_with_lasting_targets(computer, site):
    x, y, *_ = computer.navigate(site.page(FORM, "/form")).find("textbox").box
    recording = computer.record("Note")
    for action in [act.Click(target=(x + 9, y + 9)), *(act.Type(text=keys) for keys in ("he", "lx")), act.Press(keys="Backspace"), act.Type(text="lo"), act.Press(keys="Enter")]:  # fmt: skip
        submit(computer._twin._backend.act(computer.id, Request(action=action))).result()
    workflow = recording.finish().to_workflow({"text": "hello"})
    site.page(f'<div style="height:900px"></div>{FORM}', "/form")
    replay(computer, workflow, {"text": "moved"}).result()
    assert saved(site) == ["hello", "moved"]


def test_a_model_repairs_a_step_and_the_new_workflow_is_offered(computer, site, note):
    site.page(FORM.replace("Show", "Onward"), "/form")
    assert "did not repair" in replay(computer, note, {"text": "a"}, model=aci.ScriptedModel(["No"])).error
    model = aci.ScriptedModel([lambda page: ("click", {"ref": page.find("button")}), "Done"])
    run = replay(computer, note, {"text": "bcd"}, model=model)
    assert replay(computer, run.repaired, {"text": "c"}).result() == "?text=c"
    assert saved(site) == ["bcd", "c"]


def test_map_keeps_every_row_on_the_users_login(computer, site, note):
    in_page(computer, "document.cookie = 'user=me'")
    rows = pd.DataFrame({"text": [7, None, 2.5], "state": list("abc")}, index=[5, 5, 1])
    with pytest.raises(aci.InvalidInput, match="approve="):
        note.map(rows)
    done = note.map(rows, computer=computer, approve=yes, progress=False)
    assert list(done["replay_state"]) == ["completed", "failed", "completed"]
    assert list(done["answer"].dropna()) == ["?text=7user=me", "?text=2.5user=me"]
    assert done[["text", "state"]].equals(rows)
    assert sorted(saved(site)) == ["2.5", "7"]
    assert computer.observe().url.endswith("/save?text=hello")


def test_an_answer_of_read_values_keeps_its_keys_and_an_input_is_one_part_of_an_address(computer, shop):
    def agent(computer, goal):
        title = computer.read(computer.navigate(f"{shop.url}/search?q=mug").find("heading"))
        computer.navigate(f"{shop.url}/prices")
        return {"title": title, "prices": computer.tables()[0]}

    workflow = computer.run("Count", agent, approve=yes).wait().to_workflow({"item": "mug"})

    async def again():
        async with aci.AsyncComputer() as other:
            return (await (await other.replay(workflow, {"item": "a&q=b"}, approve=yes))).result()

    answer = asyncio.run(again())
    assert (answer["title"], len(answer["prices"])) == ("0 results for “a&q=b”", 24)


def test_printed_python_does_the_same(computer, note, site):
    exec(note.to_python(), names := {})
    assert names["workflow"](computer, "printed") == "?text=printed"


def test_a_workflow_from_another_producer_replays_by_its_descriptions(computer, site, note):
    steps = [
        {"kind": "navigate", "input": {"url": f"{site.url}/form"}},
        {"kind": "type", "target": {"ref": "e1", "description": "Text field"}, "input": {"text": "{{ text }}"}},
        {"kind": "click", "target": {"ref": "e2", "description": "Show"}},
    ]
    document = note.spec.to_wire() | {"inputs": [], "steps": [{"id": "s", "reason": "<b>", **s} for s in steps]}
    replay(computer, document, {"text": "theirs"}).result()
    assert saved(site) == ["theirs"]
    del document["steps"][2]["target"]["description"]
    with pytest.raises(aci.InvalidInput, match="no lasting target"):
        aci.Workflow(document)


def test_a_skill_is_published_listed_and_gated_as_a_models_tool(computer, site, note):
    skills = aci.Skills()
    path = skills.publish(note, "take note").path
    skills.publish(note, "take note", tags=["notes"])
    assert BrowserSkillManifest.parse(json.loads(path.read_text())["manifest"]).version == "1.0.0"
    assert skills.to_frame()[["name", "version", "inputs"]].values.tolist() == [["take note", "2.0.0", ["text"]]]
    agent = aci.ModelAgent(aci.ScriptedModel([("skill_take_note", {"text": "tool"}), "Done"]), tools=skills.tools())
    computer.run("Note", model=agent, approve=lambda q: q.action != "click").result()
    assert saved(site) == []
    computer.run("Note", model=agent, approve=yes).result()
    assert saved(site) == ["tool"]


def test_a_repairs_question_names_the_workflow_and_not_the_models_vendor(computer, show):
    def type_a(page):
        return "type", {"ref": page.find("textbox"), "text": "a"}

    field = show("<input aria-label=Note>").find("textbox")
    with computer.record("Note") as recording:
        computer.type("a", into=field)
    document, asked = recording.to_workflow().spec.to_wire(), []
    document["safety"]["requiresApprovalFor"] = ["type"]
    computer.evaluate("document.body.innerHTML = '<textarea aria-label=Other></textarea>'")
    model = aci.ScriptedModel([type_a, "Done"])
    computer.replay(document, model=model, patience=0.2, approve=lambda q: not asked.append(q)).wait()
    assert [q.side_effect.partition(":")[0] for q in asked if q.action == "type"] == [
        "The workflow asks for your consent"
    ]
