import os
import shutil

import pytest

import aci_sdk as aci
from tests.support.probes import in_page

FORM = """<input id=f aria-label=Card><select id=s aria-label=Size><option>S<option>L</select>
    <button onclick="setTimeout(() => this.textContent = 'Paid ' + ++n, 50)">Pay</button><script>n = 0</script>"""
TALL = "<div style='height:2000px'></div>"


in_every_browser = pytest.mark.parametrize(
    "computer", ["one process", "a process a site", "full Chromium"], indirect=True
)


@pytest.fixture
def computer(request, monkeypatch):
    """By default a frame from another site has a process of its own, which is the harder case."""
    kind = getattr(request, "param", "a process a site")
    if kind != "one process":
        monkeypatch.setenv("ACI_BROWSER_ARGS", os.environ["ACI_BROWSER_ARGS"] + " --site-per-process")
    if kind == "full Chromium":
        monkeypatch.setenv("ACI_BROWSER", shutil.which("chromium") or pytest.skip("there is no full Chromium"))
    with aci.Computer() as computer:
        yield computer


def iframe(url, extra="", size=(500, 300)):
    return f"<iframe src='{url}' width={size[0]} height={size[1]} {extra}></iframe>"


def centre(ref):
    x, y, width, height = ref.box
    return (x + width / 2, y + height / 2)


@in_every_browser
def test_a_form_in_any_frame_is_filled_by_ref_and_by_point(computer, show, site, other_site):
    foreign, home = other_site.page(FORM), site.page(FORM)
    for url, html in [
        (foreign, iframe(foreign, "style='margin:60px; border:9px solid; padding:7px'")),
        (home, iframe(other_site.page("<p>Middle</p>" + iframe(home)), size=(600, 400))),
        (home, iframe(home, "sandbox=allow-scripts style='scale:0.7'")),
    ]:
        page = show(html)
        for number, aim in enumerate([lambda ref: ref, centre], 1):
            computer.type(f"424{number}", into=aim(page.find("textbox")))
            computer.type("é")
            computer.select(aim(page.find("combobox")), "SL"[number % 2])
            page = computer.click(aim(page.find("button")))
            assert page.find("button").name == f"Paid {number}"
            assert in_page(computer, "[f.value, s.value]", url) == [f"424{number}é", "SL"[number % 2]]


@in_every_browser
def test_a_frame_without_scripts_can_be_filled_and_submitted(computer, show, other_site):
    other_site.page("<p>Thanks</p>", "/sent", delay=0.1)
    form = other_site.page(f"<form action=/sent><input name=q>{TALL}<button>Send</button></form>")
    computer.type("tea", into=show(iframe(form, "sandbox=allow-forms")).find("textbox"))
    assert "Thanks" in computer.click(computer.observe(scope="page").find("button")).text
    assert other_site.hits[-1].path == "/sent?q=tea"


@in_every_browser
def test_a_frame_scrolls_and_a_button_far_down_a_far_frame_is_reached(computer, show, other_site):
    url = other_site.page(TALL + FORM)
    frame = show(iframe(url) + TALL).find("iframe")
    computer.scroll("down", 100, target=frame)
    computer.scroll("down", 50, target=centre(frame))
    assert (in_page(computer, "scrollY", url), in_page(computer, "scrollY")) == (150, 0)
    show(TALL + iframe(url) + TALL)
    assert computer.click(computer.observe(scope="page").find("button")).find("button").name == "Paid 1"


def test_a_page_that_is_one_frame_scrolls_with_no_target(computer, show, other_site):
    url = other_site.page(TALL)
    show(iframe(url, size=(1200, 680)))
    assert computer.scroll("down", 200).notes == ()
    assert in_page(computer, "scrollY", url) == 200


def test_a_frame_is_followed_from_site_to_site(computer, show, site, other_site):
    last = other_site.page(FORM, delay=0.1)
    third = site.page(f"<a href={last}>Three</a>", delay=0.1)
    second = other_site.page(f"<a href={third}>Two</a>", delay=0.1)
    page = show(iframe(site.page(f"<a href={second}>One</a>")))
    for name in ("One", "Two", "Three"):
        link = page.find("link", name)
        page = computer.click(link)
    assert computer.click(page.find("button")).find("button").name == "Paid 1"
    with pytest.raises(aci.StaleRef):
        computer.click(link)


def test_a_click_can_add_a_frame_remove_its_own_or_leave_the_page(computer, show, site, other_site):
    done = site.page("<title>Done</title>", delay=0.1)
    inner = other_site.page(
        f"<button onclick=\"parent.postMessage('', '*')\">Close</button><a target=_top href={done}>Leave</a>", delay=0.1
    )
    page = show(f"""<button onclick="box.innerHTML = `{iframe(inner)}`">Open</button><div id=box></div>
        <script>onmessage = () => box.innerHTML = ""</script>""")
    page = computer.click(computer.click(page.find("button")).find("button", "Close"))
    assert not page.find_all("iframe")
    assert computer.click(computer.click(page.find("button")).find("link")).title == "Done"


def test_a_banner_over_a_frame_blocks_clicking_typing_and_selecting(computer, show, other_site):
    url = other_site.page(FORM)
    page = show(iframe(url) + "<div role=dialog aria-label=Cookies style='position:fixed; inset:0'></div>")
    for attempt in (
        lambda: computer.click(page.find("button")),
        lambda: computer.type("1", into=page.find("textbox")),
        lambda: computer.select(page.find("combobox"), "L"),
    ):
        with pytest.raises(aci.ActionFailed, match='covered by dialog "Cookies"'):
            attempt()
    assert in_page(computer, "[n, f.value, s.value]", url) == [0, "", "S"]


def test_a_dialog_from_a_frame_is_reported_and_answered(computer, show, other_site):
    url = other_site.page("<button onclick=\"this.textContent = confirm('Sure?')\">Go</button>")
    assert computer.click(show(iframe(url)).find("button")).dialog.message == "Sure?"
    assert computer.accept_dialog().find("button").name == "true"
