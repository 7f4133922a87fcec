"""What a page does after a step has returned belongs to that step."""

import threading
import time

import pytest

import aci_sdk as aci
from tests.support.probes import eventually

AUTOSAVE = """<input aria-label=Name oninput="clearTimeout(window.t); t = setTimeout(() =>
    fetch('/save', {method: 'POST', body: value}).then(() => o.textContent = 'Stored'), 2000)"><p id=o></p>"""


def test_the_record_gives_a_late_request_and_change_to_the_step_that_caused_them(computer, show):
    page = show(AUTOSAVE)
    with computer.record("Rename") as run:
        computer.type("Ada", into=page.find("textbox"))
        computer.wait(text="Stored")
        computer.press("Tab")
    [typed] = run.to_frame().query("kind == 'type'").step
    assert run.network().query("method == 'POST'").step.tolist() == [typed]
    [late] = [event for event in run.events() if event.payload.get("late")]
    assert late.payload["actionId"].endswith(f"action_{typed}")
    assert "Stored" in late.payload["notes"][0]


def test_a_ticker_is_no_late_change(computer, show):
    page = show("<button>Go</button><p id=o></p><script>setInterval(() => o.textContent = Date.now(), 50)</script>")
    run = computer.run(
        "Go",
        model=aci.ScriptedModel([("click", {"ref": page.find("button")}), lambda _: time.sleep(0.3) or "Done"]),
        ask="irreversible",
    )
    assert run.result() == "Done"
    assert len(run.model_calls()) == 2


def test_a_model_sees_a_late_change_before_its_answer_is_taken(computer, show, socket):
    page = show(f"""<button onclick="w.send('go')">Refresh</button><p id=o>Total 100</p>
    <script>w = new WebSocket('{socket.url}'); w.onmessage = e => {{ o.textContent = e.data; w.send('drawn') }}</script>""")

    def answer(page):
        if "drawn" not in socket.heard:  # the reply comes while the model is thinking
            socket.push("Total 200")
            eventually(lambda: "drawn" in socket.heard)
            time.sleep(0.3)
        return page.text.split()[-1]

    model = aci.ScriptedModel([("click", {"ref": page.find("button")}), answer])
    assert computer.run("Total?", model=model, ask="irreversible").result() == "200"


@pytest.mark.parametrize("allowed", [True, False])
@pytest.mark.parametrize("then", ["returns", "thinks", "waits"])
def test_a_late_write_is_asked_about_whatever_the_agent_does_next(computer, show, site, allowed, then):
    show(AUTOSAVE)
    asked = []

    def agent(me, goal):
        me.type("Ada", into=me.observe().find("textbox"))
        if then == "thinks":
            threading.Event().wait(2.5)
            me.press("Tab")
        elif then == "waits":
            me.wait(text="Stored")

    run = computer.run(
        "Rename", agent=agent, ask="writes", approve=lambda question: asked.append(question) or allowed
    ).wait()
    [question] = asked
    assert question.summary.startswith(f'Send POST {site.url}/save, after: Type "Ada"')
    assert [hit.body for hit in site.hits if hit.path == "/save"] == ["Ada"] * allowed
    assert run.state == ("completed" if allowed else "failed")
