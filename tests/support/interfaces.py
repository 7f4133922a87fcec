"""The ways in which an agent can reach the executor. Each makes one move, and returns all that the agent is told."""

import os
import shutil

import pytest

import aci_sdk as aci
from aci_sdk.toolset import actions as act
from aci_sdk.toolset.intents import intent_fields

SPOT = (50, 50)
BIG = "<style>.big { position: fixed; left: 0; top: 0; width: 300px; height: 100px }</style>"
"""Puts the element with the class `big` under `SPOT`."""

every_interface = pytest.mark.parametrize("interface", ["run", "as_agent", "call_tool", "execute", "capability"])


def button(script):
    return f'{BIG}<button class=big onclick="{script}">Go</button>'


def link(url, attributes=""):
    return f'{BIG}<a class=big href="{url}" {attributes}>Go</a>'


def form(url, attributes="method=post"):
    return (
        f'{BIG}<form action="{url}" {attributes}><input type=hidden name=n value=1><button class=big>Go</button></form>'
    )


def use_browser(monkeypatch, kind):
    if kind == "a process a site":
        monkeypatch.setenv("ACI_BROWSER_ARGS", os.environ["ACI_BROWSER_ARGS"] + " --site-per-process")
    if kind == "full Chromium":
        monkeypatch.setenv("ACI_BROWSER", shutil.which("chromium") or pytest.skip("there is no full Chromium"))


class Approver:
    """Gives the replies in turn, then the last again, and keeps the questions."""

    def __init__(self, *replies):
        self.replies = replies
        self.questions = []

    def __call__(self, question):
        self.questions.append(question)
        return self.replies[min(len(self.questions), len(self.replies)) - 1]

    @property
    def requests(self):
        return [f"{q.input['method']} {q.input['url']}" for q in self.questions if q.action == "request"]


def through(interface, computer, approve, text=None):
    """Click `SPOT`, or type `text` at the focus."""
    member, input = ("type", {"text": text}) if text else ("left_click", {"coordinate": list(SPOT)})

    def move(me, _goal=None):
        try:
            if interface == "call_tool":
                return repr(me.call_tool("computer", member, input))
            if interface == "execute":
                fields = intent_fields(act.Type(text=text) if text else act.Click(target=SPOT))
                ids = {"actionId": "a", "runId": "r", "sessionId": "s"}
                page = me.execute({"schemaVersion": "1.0", **ids, "reason": "Try", **fields}).page
            else:
                page = me.type(text) if text else me.click(SPOT)
        except aci.ActionDenied as error:
            return str(error)
        return page.model_dump_json(exclude={"picture"})

    if interface == "capability":
        with aci.ComputerUseCapability(computer, approve=approve) as capability:
            return capability.get_tool().execute({"action": member, **input})
    if interface == "run":
        return computer.run("Try", agent=move, approve=approve).result(30)
    with computer.as_agent("Try", approve=approve) as me:
        return move(me)
