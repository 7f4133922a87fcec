import pytest

import aci_sdk as aci
from tests.support.probes import in_page

FIELD = "<input id=f aria-label=Field onpaste=\"heard = event.clipboardData.getData('text/plain')\">"


@pytest.fixture
def other_copies(site):
    with aci.Computer() as other:
        other.navigate(site.page("<input autofocus value=theirs>"))
        yield lambda: other.press("ctrl+a ctrl+c")


@pytest.mark.parametrize("keys", ["ctrl+v", "ctrl+shift+v", "shift+Insert", "meta+v"])
def test_a_paste_never_gives_what_another_computer_copied(computer, show, other_copies, keys):
    field = show(f"{FIELD}<script>heard = ''</script>").find("textbox", "Field")
    other_copies()
    computer.click(field, button="middle")
    computer.press(keys)
    assert in_page(computer, "[f.value, heard]") == ["", ""]


@pytest.mark.parametrize(
    "copy",
    [
        "navigator.clipboard.writeText('mine')",
        "navigator.clipboard.write([new ClipboardItem({'text/plain': 'mine'})])",
        "source.select(); document.execCommand('copy')",
        "source.select(); document.execCommand('cut')",
        "document.body.oncopy = e => { e.clipboardData.setData('text/plain', 'mine'); e.stopPropagation(); return false }; document.execCommand('copy')",
    ],
)
def test_what_a_copy_button_copied_outlasts_the_page_and_another_computers_copy(computer, show, other_copies, copy):
    computer.click(show(f'<input id=source value=mine><button onclick="{copy}">Copy</button>').find("button", "Copy"))
    other_copies()
    computer.click(show(FIELD).find("textbox", "Field"))
    computer.press("ctrl+v")
    assert in_page(computer, "[f.value, heard]") == ["mine", "mine"]


def test_one_press_can_copy_and_then_paste_into_a_frame_of_another_site(computer, show, other_site, other_copies):
    other_copies()
    show(f"<input autofocus value=mine><iframe src={other_site.page(FIELD)}></iframe>")
    computer.press("ctrl+a ctrl+c Tab")
    assert computer.press("ctrl+v ctrl+v").find("textbox", "Field").value == "minemine"


def test_a_paste_keeps_its_formatting_when_nobody_has_copied_since(computer, show):
    show("<div id=d contenteditable autofocus><b>bold</b> plain</div>")
    computer.press("ctrl+a ctrl+x ctrl+v ctrl+v")
    assert in_page(computer, "[...d.querySelectorAll('b')].map(b => b.textContent)") == ["bold", "bold"]
