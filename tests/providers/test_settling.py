import pytest

from aci_sdk.providers.cdp import activity
from tests.support.probes import in_page

DONE = "<p id=o></p><script>done = () => o.textContent = 'Arrived'</script>"


@pytest.mark.parametrize(
    "effect",
    [
        "fetch('/slow').then(done)",
        "x = new XMLHttpRequest(); x.onload = done; x.open('GET', '/slow'); x.send()",
        "setTimeout(done, 300)",
        "i = setInterval(() => { clearInterval(i); done() }, 300)",
        "o.ontransitionend = done; o.style.cssText = 'transition: margin .3s; margin: 50px'",
        "o.animate({opacity: [0, 1]}, 300).finished.then(done)",
        "setTimeout(() => fetch('/slow').then(() => setTimeout(done, 100)), 100)",
        "fetch('/slow').then(() => fetch('/slow?again')).then(done)",
        "import('/module.js').then(done)",
        "setTimeout(() => location = '/redirect', 100)",
        "location = '/refresh'",
    ],
)
def test_the_observation_after_a_click_shows_its_late_effect(computer, show, site, effect):
    site.serve("/slow", delay=0.3)
    site.serve("/module.js", headers={"Content-Type": "text/javascript"}, delay=0.3)
    site.page(f"{DONE}<script>fetch('/slow').then(done)</script>", "/end")
    site.page("<script>setTimeout(() => location.replace('/end'), 50)</script>", "/redirect")
    site.page("<meta http-equiv=refresh content='0; url=/end'>", "/refresh")
    assert "Arrived" in computer.click(show(f'<button onclick="{effect}">Go</button>{DONE}').find("button")).text


def test_typing_shows_the_results_of_a_debounced_search(computer, show, site):
    site.serve("/search", delay=0.1)
    search = "clearTimeout(window.t); t = setTimeout(() => fetch('/search?' + this.value).then(done), 300)"
    assert "Arrived" in computer.type("tea", into=show(f'<input oninput="{search}">{DONE}').find("textbox")).text
    assert site.hits[-1].path == "/search?tea"


@pytest.mark.parametrize(
    "forever",
    [
        "o.animate({rotate: ['0deg', '360deg']}, {duration: 500, iterations: Infinity})",
        "(function draw() { o.textContent = Date.now(); requestAnimationFrame(draw) })()",
        "(function tick() { o.textContent = Date.now(); setTimeout(tick, 50) })()",
        "(function poll() { fetch('/poll?' + Date.now()).then(() => setTimeout(poll, 30)) })()",
        "(function poll() { fetch('/poll?' + Math.random().toString(36)).then(poll) })()",
        "setInterval(() => fetch('/poll', {cache: 'no-store'}), 30)",
        "(function poll() { fetch('/never').then(poll) })()",
    ],
)
def test_a_page_that_never_rests_does_not_hold_up_a_step(computer, show, site, monkeypatch, forever):
    site.serve("/poll", delay=0.05)
    site.serve("/never", delay=60)
    page = show("<button onclick='this.textContent = ++n'>0</button><p id=o>o</p><script>n = 0</script>")
    in_page(computer, f"void {forever}")
    computer.wait(0.2)
    # A step that waited for the page's requests would now never end.
    monkeypatch.setattr(activity, "_ALL_REQUESTS_SECONDS", 600)
    monkeypatch.setattr(activity, "_REQUEST_SECONDS", 600)
    for number in "12":
        assert computer.click(page.find("button")).find("button").name == number


def test_a_long_poll_that_a_click_starts_is_given_up(computer, show, site, monkeypatch):
    monkeypatch.setattr(activity, "_REQUEST_SECONDS", 0.2)
    page = show(f"<button onclick=\"fetch('{site.serve('/never', delay=600)}'); done()\">Go</button>{DONE}")
    assert "Arrived" in computer.click(page.find("button")).text
