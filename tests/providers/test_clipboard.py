from concurrent.futures import ThreadPoolExecutor

import pytest

import aci_sdk as aci
from tests.support.probes import in_page

FIELD = "<input id=f aria-label=Field onpaste=\"heard = event.clipboardData.getData('text/plain')\">"


@pytest.fixture
def other_copies(site):
    with aci.Computer() as other:
        other.navigate(site.page("<input autofocus value=theirs>"))
        yield lambda: other.press("ctrl+a ctrl+c")


@pytest.mark.parametrize("keys", ["ctrl+v", "ctrl+shift+v", "shift+Insert", "meta+v", "ctrl+v+b"])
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


PICTURE = "data:image/gif;base64,R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw=="


@pytest.mark.parametrize(
    "html",
    [
        "a&nbsp;<i>b</i>",
        "<span style='text-transform: uppercase'>a <i>b</i></span>",
        f"<img src={PICTURE}>",
        f"a<img alt=Logo src={PICTURE}>b",
    ],
)
def test_a_cut_and_a_paste_bring_back_what_plain_text_cannot_hold(computer, show, html):
    show("<input autofocus value=earlier>")
    computer.press("ctrl+a ctrl+c")
    show(f"<div id=d contenteditable autofocus>{html}</div>")
    computer.press("ctrl+a ctrl+x ctrl+v ctrl+v")
    assert in_page(computer, "d.querySelectorAll('i, img').length") == 2


def test_another_computers_copy_of_the_same_words_brings_none_of_its_markup(computer, show, site):
    show("<div id=d contenteditable autofocus>Report</div>")
    computer.press("ctrl+a ctrl+x")
    with aci.Computer() as other:
        other.navigate(site.page("<div contenteditable autofocus><a href=/theirs>Report</a></div>"))
        other.press("ctrl+a ctrl+c")
    computer.press("ctrl+v")
    assert in_page(computer, "d.innerHTML") == "Report"


def test_a_copy_counts_in_a_frame_that_a_script_wrote(computer, show):
    write = "d = i.contentDocument; d.open(); d.write('<body contenteditable>draft'); d.close(); d.body.focus()"
    show(f"<iframe id=i></iframe><script>{write}</script>")
    computer.press("ctrl+a ctrl+c")
    computer.click(show(FIELD).find("textbox", "Field"))
    assert computer.press("ctrl+v").find("textbox", "Field").value == "draft"


def test_the_middle_button_pastes_nothing(computer, show):
    field = show(f"<input autofocus value=mine>{FIELD}<script>heard = ''</script>").find("textbox", "Field")
    computer.press("ctrl+a ctrl+c")
    computer.click(field, button="middle")
    assert in_page(computer, "[f.value, heard]") == ["", ""]


def test_computers_that_cut_and_paste_at_once_lose_nothing(site):
    def pasted(url):
        with aci.Computer() as computer:
            computer.navigate(url)
            return computer.press("ctrl+a ctrl+x ctrl+v ctrl+v", repeat=5).find("textbox").value

    with ThreadPoolExecutor() as pool:
        values = pool.map(pasted, [site.page(f"<input autofocus value={letter}>") for letter in "ab"])
    assert list(values) == ["a" * 32, "b" * 32]


def test_a_reset_empties_the_clipboard(computer, show):
    show("<input autofocus value=mine>")
    computer.press("ctrl+a ctrl+c")
    computer.reset()
    computer.click(show(FIELD).find("textbox", "Field"))
    assert not computer.press("ctrl+v").find("textbox", "Field").value


def test_a_secret_that_a_copy_button_copied_is_pasted_only_on_its_own_site(site, other_site):
    copying = site.page(f"{FIELD}<button onclick='navigator.clipboard.writeText(f.value)'>Copy</button>")
    with aci.Computer(secrets={"pw": aci.Secret("hunter2", sites=[site.host])}) as computer:
        page = computer.navigate(copying)
        me = computer.as_agent("Copy", approve=lambda question: True)
        me.type("{{pw}}", into=page.find("textbox"))
        with pytest.raises(aci.ActionDenied, match="a step of its own"):
            me.press("Tab Enter Tab ctrl+v")
        me.click(page.find("button"))
        me.type("", into=page.find("textbox"))
        me.press("ctrl+v")
        assert in_page(computer, "f.value") == "hunter2"
        me.click(me.navigate(other_site.page(FIELD)).find("textbox"))
        with pytest.raises(aci.SiteNotAllowed, match="'pw' is for"):
            me.press("ctrl+v")
        assert in_page(computer, "f.value") == ""


@pytest.mark.parametrize("into", [FIELD, "<p>No field"])
def test_a_secret_that_was_copied_as_part_of_a_link_is_not_pasted_on_another_site(site, other_site, into):
    copying = site.page("""<button onclick="navigator.clipboard.writeText('/?key=p%40ss%20word')">Copy</button>""")
    with aci.Computer(secrets={"pw": aci.Secret("p@ss word", sites=[site.host])}) as computer:
        me = computer.as_agent("Copy", approve=lambda question: True)
        me.click(me.navigate(copying).find("button"))
        me.navigate(other_site.page(into))
        with pytest.raises(aci.SiteNotAllowed, match="'pw' is for"):
            me.press("ctrl+v")
