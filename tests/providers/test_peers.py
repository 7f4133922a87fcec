"""Attaching, with a plain browser as the owner's. `make test-peers` runs the real libraries."""

from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest

import aci_sdk as aci
from aci_sdk.providers.playwright.discovery import get_browser
from tests.support.own_chrome import OwnChrome
from tests.support.probes import eventually
from tests.support.secret_keeping import check_secrets


def test_an_attachment_conforms_gates_our_actions_and_leaves_the_browser_to_its_owner(site, other_site):
    with closing(OwnChrome(get_browser())) as chrome:
        table = aci.check_provider(lambda: aci.Computer(provider="stagehand", cdp_url=chrome.cdp_url))
        assert set(table.index[table.result != "passed"]) == {"files.download"}, table.to_dict()

        session = SimpleNamespace(cdp_url=chrome.cdp_url)
        computer = aci.Computer(provider="browser-use", cdp_url=session, allowed_sites=[site.host])
        theirs = chrome.open(url := site.page("<form method=post action=/order><button>Place order</button></form>"))
        eventually(lambda: computer.observe().url == url)
        chrome.send(theirs, "Page.navigate", url=other_site.url)
        run = computer.run("Buy", agent=lambda me, _: me.click(me.observe().find("button")), approve=lambda _: False)
        with pytest.raises(aci.ActionDenied):
            run.result()
        assert (run.trajectory.provider, site.count("/order"), other_site.hits) == ("browser-use", 0, [])
        with pytest.raises(aci.Unsupported):
            computer.download(run.trajectory.observations[0].refs[0].ref)
        computer.close()
        assert url in chrome.urls()
        computer = aci.Computer(provider="browser-use", cdp_url=session)

    def told():
        try:
            computer.observe()
        except aci.AciError as error:
            return "browser-use started has closed" in str(error)

    with computer:
        assert eventually(told)


def test_an_attachment_keeps_secrets(site, other_site):
    with closing(OwnChrome(get_browser())) as chrome:
        for name in ("browser-use", "stagehand"):
            check_secrets(partial(aci.Computer, provider=name, cdp_url=chrome.cdp_url), site, other_site)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "needs cdp_url="),
        ({"cdp_url": SimpleNamespace(cdp_url=None)}, "Start the session first"),
        ({"cdp_url": "http://unused.invalid", "downloads": "."}, "can't take downloads="),
    ],
)
def test_what_cannot_be_attached_to_or_enforced_is_refused(options, cause):
    with pytest.raises(aci.AciError, match=cause):
        aci.Computer(provider="browser-use", **options)
