"""However a choice is made or an address is opened, it asks as the click would."""

import pytest

import aci_sdk as aci
from aci_sdk.safety.page_classes import judge
from aci_sdk.safety.vocabulary import meaning_of_address
from aci_sdk.threads import submit
from aci_sdk.toolset import actions as act
from tests.support.probes import in_page, provider_of

NAMES = ("Viewer", "Guest", "Admin")
RADIOS = "".join(f"<label><input type=radio name=r {'x checked' * (n == 'Viewer')}>{n}</label>" for n in NAMES)
OPTIONS = "".join(f"<div role=option id={name}>{name}</div>" for name in NAMES)
LIST = "<select x aria-label=Level><option>Viewer<option>Guest<option disabled>Former<option>Admin</select>"
LISTBOX = f"<div x role=listbox tabindex=0 aria-activedescendant=Viewer>{OPTIONS}</div>"
SUGGESTS = "<input x role=combobox aria-controls=l aria-expanded=true {}><div id=l role=listbox>" + OPTIONS + "</div>"
MENU = (
    "<div x role=menu tabindex=0 aria-activedescendant={}>"
    "<p role=menuitem id=a>Copy<p role=menuitem id=b>Delete</p></div>"
)
KEYS = [
    (RADIOS, "ArrowDown", "risky"),
    (RADIOS, "ArrowDown ArrowDown", "irreversible"),
    (RADIOS, "ArrowUp", "irreversible"),
    (RADIOS, "End", "reversible"),
    (RADIOS, "Tab", "reversible"),
    (f"<div dir=rtl>{RADIOS}</div>", "ArrowRight", "irreversible"),
    (f"<input x>{RADIOS}", "Tab ArrowDown", "irreversible"),
    (LIST, "ArrowDown", "risky"),
    (LIST, "ArrowUp", "risky"),
    (LIST, "ArrowDown ArrowDown", "irreversible"),
    (LIST, "End", "irreversible"),
    (LIST, "PageDown", "irreversible"),
    (LIST, "g", "risky"),
    (LIST, "a", "irreversible"),
    (LIST, act.Type(text="adm"), "irreversible"),
    (LIST, act.Type(text="Guest"), "risky"),
    (LIST, act.Press(keys="ArrowDown", repeat=5), "irreversible"),
    (LISTBOX, "ArrowDown", "risky"),
    (LISTBOX, "End", "irreversible"),
    (LISTBOX, "Tab", "reversible"),
    (LISTBOX, act.Type(text="ad"), "irreversible"),
    (SUGGESTS.format(""), "ArrowUp", "reversible"),
    (SUGGESTS.format(""), "ArrowDown Enter", "risky"),
    (SUGGESTS.format(""), "ArrowUp Enter", "irreversible"),
    (SUGGESTS.format("aria-activedescendant=Admin"), "Tab", "irreversible"),
    (SUGGESTS.format("aria-activedescendant=Admin"), act.Type(text="\n"), "irreversible"),
    (MENU.format("a"), "ArrowDown", "reversible"),
    (MENU.format("a"), "Enter", "risky"),
    (MENU.format("b"), "Space", "irreversible"),
    ("<div role=tablist><button x role=tab>One</button><button role=tab>Two</button></div>", "ArrowRight", "risky"),
    ("<input x type=range>", "Home", "risky"),
    ("<input x type=range>", act.Type(text="7"), "risky"),
    ("<div x role=slider tabindex=0>7</div>", "PageUp", "risky"),
    ("<button x>Open</button>", "e", "reversible"),
    ("<div onkeydown=archive()><button x>Open</button></div>", act.Type(text="hello"), "risky"),
    ("<div onkeydown=archive()><button x>Open</button></div>", "ctrl+a PageDown", "reversible"),
    ("<div onkeydown=archive()><input x></div>", "e", "reversible"),
    ("<input x>", "Home a ArrowLeft", "reversible"),
    ("<textarea x placeholder='Type a message'></textarea>", act.Type(text="Hi\nthere"), "irreversible"),
    ("<div><textarea x></textarea><button>Publish</button></div>", act.Type(text="Hi\nthere"), "risky"),
]
ROW = "<table><tr><td>{}<td><form method=post><button x>{}</button></form><td>{}</table>"
CARDS = "<div><p>Delete old runs</p><button {}>Go</button></div><div><p>Count the runs</p><button {}>Go</button></div>"
BULK = "<div><select><option>Edit<option {}>Move to trash</select><button x>Apply</button></div>"
BUTTONS = [
    (ROW.format("Delete all inactive accounts", "Run", ""), "irreversible"),
    (ROW.format("Send the newsletter", "Run now", ""), "irreversible"),
    (ROW.format("Alle Konten löschen", "Ausführen", ""), "irreversible"),
    (ROW.format("Weekly report", "Run", "<button>Delete</button>"), "risky"),
    (ROW.format("Report on what we send", "Run", ""), "risky"),
    (ROW.format("Delete all inactive accounts", "Details", ""), "risky"),
    (CARDS.format("x", ""), "irreversible"),
    (CARDS.format("", "x"), "risky"),
    (BULK.format("selected"), "irreversible"),
    (BULK.format(""), "risky"),
    ("<dialog open><p>This cannot be undone.<div><button x>Apply</button></div></dialog>", "irreversible"),
    ("<div><button>Delete</button><button x>Next</button></div>", "risky"),
    ("<button x title='Delete the row'>Row 7</button>", "irreversible"),
    ("<a x href=/log>1 Commit</a>", "risky"),
    ("<form method=post><textarea></textarea><button x>Update profile</button></form>", "risky"),
    ("<form method=post><textarea></textarea><button x>Update comment</button></form>", "irreversible"),
]
POPUP = """<button id=b role=combobox aria-expanded=false aria-controls=l onclick="fetch('/opened');
    l.hidden = !l.hidden; ariaExpanded = !l.hidden">{}</button><div id=l role=listbox hidden onclick="
    fetch('/chosen'); b.textContent = 'Tidy'; hidden = true; b.ariaExpanded = false">{}</div>"""


def refusing(computer, asked, **options):
    return computer.as_agent("Try", approve=lambda question: asked.append(question) or False, **options)


def class_of(computer, html, action):
    script = f"document.body.innerHTML = {html!r}; document.querySelector('[x]').focus()"
    in_page(computer, script)
    if isinstance(action, str):
        action = act.Press(keys=action)
    return judge(action, submit(provider_of(computer).resolve(action)).result(20).element).action_class


def test_a_key_has_the_class_of_the_choice_that_it_makes(computer, show):
    show("<body>")
    assert [(html, keys, class_of(computer, html, keys)) for html, keys, _ in KEYS] == KEYS


def test_a_plain_button_has_the_class_of_what_its_row_says(computer, show):
    show("<body>")
    assert [(html, class_of(computer, html, "Enter")) for html, _ in BUTTONS] == BUTTONS


@pytest.mark.parametrize("listen", ["addEventListener('keydown', archive)", "document.onkeyup = archive"])
def test_a_letter_that_may_be_a_shortcut_asks(computer, show, listen):
    show(f"<p>Mail</p><script>archive = () => document.title = 'Archived'; {listen}</script>")
    with refusing(computer, []) as me, pytest.raises(aci.ActionDenied):
        me.press("e")
    assert in_page(computer, "document.title") != "Archived"


def test_a_question_names_what_an_arrow_would_choose(computer, show):
    show(RADIOS)
    computer.press("Tab")
    asked = []
    with refusing(computer, asked, ask="irreversible") as me:
        me.press("ArrowDown")
        assert me.call_tool("computer", "key", {"text": "Down"}).is_error
    assert [question.side_effect[:22] for question in asked] == ['It may choose "Admin".']
    assert in_page(computer, "document.querySelector(':checked').parentNode.textContent") == "Guest"


@pytest.mark.parametrize("listed", [False, True])
def test_an_address_asks_as_its_link_does(computer, show, site, listed):
    show("<a href='/item?n=7'>Delete the item</a>")
    asked = []
    with refusing(computer, asked, **({"allowed_sites": site.url} if listed else {"ask": "irreversible"})) as me:
        for path in ("/posts/7/delete", "/item?n=7"):
            for opens in (me.navigate, me.open_tab, lambda url: me.download(url=url)):
                with pytest.raises(aci.ActionDenied):
                    opens(site.url + path)
        me.navigate(site.url + "/posts/7")
    assert [question.action_class for question in asked] == ["irreversible"] * 6
    assert not [hit for hit in site.hits if "delete" in str(hit) or "item" in str(hit)]


def test_an_address_names_its_act_in_many_ways():
    deleting = ["/delete/7", "/delete_post.php?id=7", "/7/deleteUser", "/#/posts/7/delete", "/7/%64elete", "?do=Delete"]
    others = ["", "/help/delete-your-account", "/deleted/7", "/search?q=delete", "/docs#delete", "/remove/faq"]
    found = [path for path in deleting + others if meaning_of_address(f"https://delete.example{path}") == "deleting"]
    assert found == deleting


@pytest.mark.parametrize(
    "option",
    [
        "<div role=option aria-label='Delete all runs'>Tidy</div>",
        "<div role=option><div>Tidy</div><div>Delete all runs</div></div>",
        "<div role=option aria-description='Delete all runs'>Tidy</div>",
        "<a role=menuitem href='?action=delete'>Tidy</a>",
    ],
)
def test_select_makes_no_click_that_is_graver_than_what_was_allowed(computer, show, site, option):
    box = show(POPUP.format("Actions", option)).find("combobox")
    with refusing(computer, [], ask="irreversible") as me, pytest.raises(aci.ActionFailed, match="approval of its own"):
        me.select(box, "Tidy")
    assert site.count("/chosen") == 0


def test_select_asks_about_the_click_that_opens_a_list(computer, show, site):
    box = show(POPUP.format("Delete account", "<div role=option>Tidy</div>")).find("combobox")
    with refusing(computer, [], ask="irreversible") as me, pytest.raises(aci.ActionDenied):
        me.select(box, "Tidy")
    assert site.count("/opened") == 0
    with computer.as_agent("Allowed", approve=lambda question: True) as me:
        me.select(box, "Tidy")
    assert site.count("/chosen") == 1


def test_enter_takes_no_grave_suggestion_that_the_typing_brought_up(computer, show, site):
    box = show("""<input role=combobox onkeydown="event.key == 'Enter' && fetch('/chosen')"
        oninput="o.textContent = value == 'de' ? 'Delete project' : 'Open'; setAttribute('aria-activedescendant', 'o')">
        <div role=listbox><div role=option id=o></div></div>""").find("combobox")
    with refusing(computer, [], ask="irreversible") as me:
        with pytest.raises(aci.ActionFailed, match="Delete project"):
            me.type("de\n", into=box)
        assert site.count("/chosen") == 0
        me.type("op\n", into=box)
    assert site.count("/chosen") == 1


def test_enter_in_a_field_is_judged_by_the_button_beside_it_and_not_by_the_header(computer, show):
    show("")
    app = "<div><header><button>Deploy</button></header><p><input x aria-label=Name><button>{}</button></div>"
    classes = [class_of(computer, app.format(label), "Enter") for label in ("Recompute", "Send")]
    assert classes == ["risky", "irreversible"]
