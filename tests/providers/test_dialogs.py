import pytest

import aci_sdk as aci
from aci_sdk.threads import submit
from tests.support.probes import eventually, in_page, provider_of

DELETE = """<button onclick="if (confirm('Delete?')) fetch('/delete').then(() => out.textContent = 'Deleted')">Go
    </button><p id=out></p>"""
UNSAVED = "<input><script>onbeforeunload = e => e.preventDefault()</script>"


def live_frame(computer):
    async def first():
        frames = provider_of(computer).frames()
        try:
            return await anext(frames)
        finally:
            await frames.aclose()

    return submit(first()).result(10)


def test_a_confirm_waits_for_an_answer_while_observing_and_the_live_view_go_on(computer, show, site):
    site.serve("/delete", delay=0.1)
    button = show(DELETE).find("button")
    page = computer.click(button)
    assert (page.dialog.type, page.dialog.message) == ("confirm", "Delete?")
    assert computer.observe().dialog == page.dialog
    assert computer.screenshot().size == live_frame(computer).picture.open().size == (1280, 720)
    with pytest.raises(aci.ActionFailed, match="Accept or dismiss it first"):
        computer.click(button)
    assert computer.dismiss_dialog().dialog is None
    assert site.count("/delete") == 0
    computer.click(button)
    assert "Deleted" in computer.accept_dialog().text
    with pytest.raises(aci.ActionFailed, match="No dialog is open"):
        computer.accept_dialog()


def test_a_prompt_takes_text_its_default_or_nothing(computer, show):
    button = show("<button onclick=\"answers.push(prompt('Name?', 'Ann'))\">Go</button><script>answers=[]</script>")
    for answer in (lambda: computer.accept_dialog("Zoë"), computer.accept_dialog, computer.dismiss_dialog):
        computer.click(button.find("button"))
        answer()
    assert in_page(computer, "answers") == ["Zoë", "Ann", None]


def test_alerts_during_load_come_one_by_one_and_looking_still_answers(computer, show):
    assert show("<script>alert('One'); alert('Two')</script><h1>Loaded</h1>").dialog.message == "One"
    assert computer.screenshot().size == live_frame(computer).picture.open().size == (1280, 720)
    assert computer.accept_dialog().dialog.message == "Two"
    assert "Loaded" in computer.accept_dialog().text


@pytest.mark.parametrize(
    ("html", "action"),
    [
        ("<input onclick='setTimeout(alert, 100, 1)'>", lambda c, ref: c.click(ref)),
        ("<input onchange='alert(1)'>", lambda c, ref: c.type("a\n", into=ref)),
        ("<select onchange='alert(1)'><option>A<option>B</select>", lambda c, ref: c.select(ref, "B")),
    ],
)
def test_any_input_may_open_a_dialog(computer, show, html, action):
    assert action(computer, show(html).refs[0]).dialog.message == "1"
    assert computer.accept_dialog().dialog is None


def test_a_dialog_that_cuts_typing_short_is_not_a_success(computer, show):
    box = show("<input id=f onfocus='this.onfocus = null; alert(1)'>").find("textbox")
    with pytest.raises(aci.ActionFailed, match="dialog opened"):
        computer.type("tea", into=box)
    computer.accept_dialog()
    assert computer.type("tea", into=box).find("textbox").value == "tea"


@pytest.mark.parametrize("by_link", [False, True])
def test_leaving_unsaved_work_asks_first(computer, show, site, by_link):
    away = site.page("<title>Away</title>", delay=0.1)
    page = computer.type("draft", into=show(f"{UNSAVED}<a href={away}>Away</a>").find("textbox"))
    leave = (lambda: computer.click(page.find("link"))) if by_link else (lambda: computer.navigate(away))
    assert leave().dialog.type == "beforeunload"
    assert computer.dismiss_dialog().find("textbox").value == "draft"
    leave()
    assert computer.accept_dialog().title == "Away"


def test_a_dialog_in_a_popup_is_reported_and_answered(computer, show, site):
    popup = site.page("<script>document.title = confirm('Sign in?')</script>")
    page = computer.click(show(f"<button onclick=\"window.open('{popup}')\">Go</button>").find("button"))
    assert (page.dialog.message, len(page.tabs)) == ("Sign in?", 2)
    assert computer.accept_dialog().title == "true"


def test_a_tab_with_a_dialog_can_be_left_and_closed(computer, show, site):
    computer.click(show(DELETE).find("button"))
    assert computer.open_tab(site.page("<title>Other</title>")).dialog is None
    assert computer.switch_tab("tab_1").dialog.message == "Delete?"
    assert computer.close_tab().title == "Other"
    assert site.count("/delete") == 0


def test_a_dialog_that_opens_between_steps_is_in_the_next_observation(computer, show):
    show("<p>Idle</p>")
    in_page(computer, "void setTimeout(alert, 0, 'Timed out')")
    assert eventually(lambda: computer.observe().dialog).message == "Timed out"
    assert "Idle" in computer.accept_dialog().text


def test_the_live_view_that_began_behind_a_dialog_goes_on_after_it(computer, show):
    show("<script>alert(1)</script><body style='background:#00f'>")
    frames = provider_of(computer).frames()

    async def redness():
        return (await anext(frames)).picture.open().getpixel((99, 99))[0]

    assert submit(redness()).result(10) > 200
    computer.accept_dialog()
    assert eventually(lambda: submit(redness()).result(10) < 50)
