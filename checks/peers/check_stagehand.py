import pytest
from stagehand import Stagehand, local_browser

from checks.peers.shared import check_the_gate, passed


@pytest.fixture(scope="module")
def stagehand(on_their_loop, launch_options):
    async def close():
        await stagehand.close()
        await browser.close()

    browser = on_their_loop(local_browser.launch(**launch_options))
    stagehand = on_their_loop(Stagehand.create(browser=browser))
    yield stagehand
    on_their_loop(close())


def test_we_see_its_page_and_gate_our_own_clicks_alone(stagehand, on_their_loop, site):
    page = on_their_loop(stagehand.browser.context.pages())[0]
    navigate, order = lambda url: on_their_loop(page.goto(url)), lambda: on_their_loop(page.locator("#order").click())
    check_the_gate("stagehand", stagehand, site, navigate, order)


def test_it_does_all_that_it_advertises(stagehand):
    assert passed("stagehand", stagehand.browser) >= {"navigate", "tabs", "dialogs", "frames", "files.upload"}
