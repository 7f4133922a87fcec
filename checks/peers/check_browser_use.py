"""With `KEEP_HISTORY=tests/trajectories/browser-use-history.json`, this writes that sample again."""

import json
import os
import re
from pathlib import Path

import pytest
from browser_use import Agent, BrowserSession
from browser_use.llm.views import ChatInvokeCompletion

import aci_sdk as aci
from benchmarks.contenders.base import VIEWPORT
from checks.peers.shared import FORM, check_the_gate, passed


class Script:
    """A model that plays back turns. An element's id stands for its index."""

    model = name = model_name = provider = "script"
    _verified_api_keys = True

    def __init__(self, *turns):
        self.turns = list(turns)

    async def ainvoke(self, messages, output_format=None, **_):
        if not (actions := self.turns.pop(0)):
            raise ValueError("The model is down.")
        index = lambda id: re.search(rf"\[(\d+)\]<[^\n]*id={id[1]}", messages[-1].text)[1]  # noqa: E731
        actions = json.loads(re.sub(r'"#(\w+)"', index, json.dumps(actions)))
        said = {"evaluation_previous_goal": "", "memory": "", "next_goal": "Order it", "action": actions}
        return ChatInvokeCompletion(completion=output_format.model_validate(said), usage=None)


@pytest.fixture(scope="module")
def session(on_their_loop, launch_options):
    session = BrowserSession(**launch_options, viewport=VIEWPORT, enable_default_extensions=False, keep_alive=True)
    on_their_loop(session.start())
    yield session
    on_their_loop(session.kill())


def test_we_see_its_page_and_gate_our_own_clicks_alone(session, on_their_loop, site):
    async def order():
        page = await session.get_current_page()
        await (await page.get_elements_by_css_selector("#order"))[0].click()

    navigate = lambda url: on_their_loop(session.navigate_to(url))  # noqa: E731
    check_the_gate("browser-use", session, site, navigate, lambda: on_their_loop(order()))


def test_it_does_all_that_it_advertises(session):
    assert passed("browser-use", session) >= {"navigate", "tabs", "frames", "files.upload"}


def test_its_agent_works_while_we_watch_and_its_history_is_a_trajectory(session, on_their_loop, site, tmp_path):
    model = Script(
        [{"navigate": {"url": site.page(FORM)}}, {"scroll": {"down": True}}],
        None,
        [{"input": {"index": "#item", "text": "Größe 7"}}, {"click": {"index": "#order"}}],
        [{"done": {"text": "Ordered.", "success": True}}],
    )
    agent = Agent("Order a kettle", llm=model, browser_session=session, use_vision=False, use_judge=False)
    with aci.Computer(provider="browser-use", cdp_url=agent) as computer:
        history = on_their_loop(agent.run(max_steps=6))
        assert computer.observe().url == site.url + "/order"
    history.save_to_file(file := Path(os.environ.get("KEEP_HISTORY", tmp_path / "history.json")))
    steps = aci.read_trajectories(file).to_frame()
    assert list(steps.kind) == ["navigate", "scroll", "tool_call", "type", "click", "tool_call"]
    assert list(steps.status) == ["committed", "skipped", "failed", "committed", "committed", "committed"]
    assert (steps.url_after[4], steps.goal[0]) == (site.url + "/order", "Order a kettle")
