import pytest

import aci_sdk as aci
from aci_sdk.providers.cdp import tab
from aci_sdk.providers.cdp.events import activity
from aci_sdk.threads import submit
from tests.support.probes import eventually, provider_of


@pytest.mark.parametrize(
    "opener",
    [
        "<button onclick=\"window.open('URL', 'w', 'width=500,height=400')\">Go</button>",
        "<button onclick=\"setTimeout(() => window.open('URL'), 100)\">Go</button>",
        "<button onclick=\"window.open().location = 'URL'\">Go</button>",
        "<a href=URL target=_blank>Go</a>",
        "<form action=URL target=_blank method=post><button>Go</button></form>",
    ],
)
def test_a_popup_is_a_tab_and_the_focus_returns_when_it_closes_itself(computer, show, other_site, opener):
    popup = other_site.page("<title>Popup</title><button onclick='window.close()'>Done</button>", delay=0.15)
    page = computer.click(show("<title>Opener</title>" + opener.replace("URL", popup)).find(name="Go"))
    assert [(t.title, t.active) for t in page.tabs] == [("Opener", False), ("Popup", True)]
    page = computer.click(page.find("button", "Done"))
    assert (page.title, len(page.tabs)) == ("Opener", 1)


def test_what_a_closing_popup_tells_its_opener_is_observed(computer, show, site):
    site.serve("/who", "Ann", delay=0.15)
    popup = site.page("<button onclick=\"opener.postMessage('', '*'); window.close()\">Allow</button>")
    page = show(f"""<button onclick="window.open('{popup}')">Go</button>
        <script>onmessage = async () => document.title = await (await fetch("/who")).text()</script>""")
    allow = computer.click(page.find("button")).find("button")
    provider_of(computer).tabs.get("tab_1").activity.deadline -= 60  # the opener's own click was long ago
    assert computer.click(allow).title == "Ann"


@pytest.mark.parametrize("how", [{"modifiers": "ctrl"}, {"button": "middle"}])
def test_a_link_opened_in_a_new_tab_is_listed(computer, show, site, how):
    link = show(f"<a href={site.page('<title>New</title>', delay=0.15)}>Go</a>").find("link")
    assert [t.title for t in computer.click(link, **how).tabs][1:] == ["New"]


def test_tabs_are_opened_switched_and_closed(computer, show, site):
    button = show("<title>One</title><button onclick='document.title = 1'>B</button>").find("button")
    assert computer.open_tab(site.page("<title>Two</title>")).title == "Two"
    assert [t.title for t in computer.tabs()] == ["One", "Two"]
    with pytest.raises(aci.ActionFailed, match="another tab"):
        computer.click(button)
    with pytest.raises(aci.ActionFailed, match="no tab 'tab_9'"):
        computer.switch_tab("tab_9")
    computer.switch_tab(computer.tabs()[0])
    assert computer.click(button).title == "1"
    assert computer.close_tab("tab_2").title == "1"
    assert computer.close_tab().url == "about:blank"
    assert show("<title>Again</title>").title == "Again"


@pytest.mark.parametrize(
    "html",
    [
        "<button onclick='for (;;);'>B</button>",
        "<button onclick='setTimeout(() => { for (;;); })'>B</button>",
        "<button onclick='location = \"/hang\"'>B</button>",
    ],
)
def test_a_script_that_hangs_is_stopped_and_the_computer_goes_on(computer, show, site, monkeypatch, html):
    site.page("<script>for (;;);</script>", "/hang")
    button = show(html).find("button")
    with monkeypatch.context() as patch, pytest.raises(aci.ActionFailed, match="did not respond"):
        patch.setattr(tab, "HANG_SECONDS", 0.5)
        patch.setattr(activity, "_PARSING_SECONDS", 0.5)
        computer.click(button)
    assert show("<title>Fine</title>").title == "Fine"


def test_a_page_that_hangs_again_and_again_is_closed(computer, show, monkeypatch):
    button = show("<button onclick='setInterval(() => { for (;;); }); for (;;);'>B</button>").find("button")
    with monkeypatch.context() as patch, pytest.raises(aci.ActionFailed, match="tab_1 was closed"):
        patch.setattr(tab, "HANG_SECONDS", 0.5)
        patch.setattr(tab, "_RECOVERY_SECONDS", 1)
        computer.click(button)
    assert show("<title>Fine</title>").title == "Fine"


def test_a_crashed_tab_is_reported_and_replaced(computer, show):
    button = show("<button>B</button>").find("button")
    tabs = provider_of(computer).tabs
    submit(tabs.active.session.send("Page.crash"))
    eventually(lambda: not tabs.open)
    assert "crashed" in computer.observe().notes[0]
    with pytest.raises(aci.StaleRef):
        computer.click(button)
    assert show("<title>Fine</title>").title == "Fine"


def test_a_slow_site_is_awaited_and_a_silent_one_is_given_up(computer, show, site, monkeypatch):
    slow, silent = site.page("<title>Slow</title>", delay=1.2), site.page("", delay=30)
    link = show(f"<a href={slow}>Go</a>").find("link")
    monkeypatch.setattr(tab, "HANG_SECONDS", 1)
    assert computer.click(link).title == "Slow"
    link = show(f"<title>Here</title><a href={silent}>Go</a>").find("link")
    monkeypatch.setattr(activity, "NAVIGATION_SECONDS", 0.3)
    for leave in (lambda: computer.click(link), lambda: computer.navigate(silent)):
        with pytest.raises(aci.ActionFailed, match="did not answer"):
            leave()
        assert computer.observe().title == "Here"


@pytest.mark.parametrize("script", ["window.open().close()", "window.open('/closer')"])
def test_a_popup_that_closes_at_once_leaves_the_opener_active(computer, show, site, script):
    site.page("<script>window.close()</script>", "/closer")
    computer.click(show(f'<title>Opener</title><button onclick="{script}">Go</button>').find("button"))
    assert eventually(lambda: [t.title for t in computer.tabs()] == ["Opener"])
