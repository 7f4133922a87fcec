import base64
import threading

import pytest
from playwright.async_api import Error, async_playwright

import aci_sdk as aci
from aci_sdk.providers.playwright.discovery import find_browser

NOW = "2027-01-02T00:00:00Z"


class MyProvider:
    """A driver as a user would write it, on a browser of its own."""

    def __init__(self):
        self.capabilities = {
            "provider": "stagehand",
            "capabilities": ["navigate", "interact.pointer"],
            **dict.fromkeys(
                ["local", "attachedToUserSession", "supportsPrivateNetwork", "supportsPersistentProfile"], False
            ),
        }
        self.page = self.closed = None

    async def tab(self):
        assert threading.current_thread().name != "aci-engine"
        if not self.page:
            self.playwright = await async_playwright().start()
            self.page = await (await self.playwright.chromium.launch(executable_path=find_browser())).new_page()
        return self.page

    async def observe(self, session_id):
        page = await self.tab()
        uri = "data:image/png;base64," + base64.b64encode(await page.screenshot()).decode()
        return {
            "schemaVersion": "1.0",
            "observationId": "o",
            "sessionId": session_id,
            "capturedAt": NOW,
            "format": "hybrid",
            "url": page.url,
            "title": await page.title(),
            "refs": [{"ref": "a", "role": "link", "name": name} for name in await page.locator("a").all_inner_texts()],
            "artifacts": [{"artifactId": "s", "kind": "screenshot", "mediaType": "image/png", "uri": uri}],
        }

    async def execute(self, action):
        page, payload = await self.tab(), {"state": "committed"}
        try:
            await (page.goto(action.input["url"]) if action.kind == "navigate" else page.click(action.target_ref))
        except Error as error:
            payload = {"state": "failed", "error": error.message}
        ids = {"eventId": "e", "runId": action.run_id, "sessionId": action.session_id, "sequence": 1}
        return [{"schemaVersion": "1.0", **ids, "emittedAt": NOW, "type": "action.state_changed", "payload": payload}]

    async def close(self, session_id):
        self.closed = session_id
        await self.playwright.stop()


def test_a_provider_of_ones_own_is_gated_recorded_and_closed(site):
    provider, replies = MyProvider(), iter([False, True])
    with aci.Computer(provider=provider) as computer:
        link = computer.navigate(site.page("<a href=/next>Next</a>")).find("link", "Next")
        with computer.as_agent("Go", ask="irreversible", approve=lambda q: q.screenshot and next(replies)) as me:
            with pytest.raises(aci.ActionDenied):
                me.click(link)
            assert site.count("/next") == 0
            assert me.click(link).image.size == (1280, 720)
        assert (site.count("/next"), me.run.trajectory.provider) == (1, "stagehand")
        with pytest.raises(aci.ActionFailed, match=r"Can't click: .*selector"):
            computer.click("][")
        with pytest.raises(aci.Unsupported, match=r"interact\.keyboard"):
            computer.type("x")
    assert provider.closed


def test_what_such_a_provider_cannot_honour_is_refused():
    with pytest.raises(aci.Unsupported, match="proxy="):
        aci.Computer(provider=MyProvider(), proxy="http://127.0.0.1:1")
    with pytest.raises(aci.InvalidInput, match="needs `capabilities`"):
        aci.Computer(provider=object())


def test_reset_is_refused_whatever_the_provider_calls_itself():
    driver = MyProvider()
    driver.capabilities["provider"] = "local-playwright"
    with aci.Computer(provider=driver) as computer:
        computer.observe()
        with pytest.raises(aci.Unsupported, match="reset"):
            computer.reset()
