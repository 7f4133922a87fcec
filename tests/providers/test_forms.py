import pytest

import aci_sdk as aci
from tests.support.probes import in_page

SIZES = "<select id=s aria-label=Size><option>Small<option>Large<option>Extra large<option disabled>Huge</select>"


def test_a_native_list_clicked_by_point_names_its_options_and_one_can_be_chosen(computer, show):
    x, y, *_ = show(SIZES).find("combobox").box
    point = (x + 9, y + 9)
    assert '"Small", "Large", "Extra large"' in computer.click(point).notes[0]
    computer.type("Extra large")
    assert in_page(computer, "s.value") == "Extra large"
    computer.click(point)
    computer.type("Small\n")
    computer.press("ArrowDown")
    assert computer.press("Enter").find("combobox").value == "Large"
    computer.select(point, "Small")
    for attempt in (lambda: computer.select(point, "Huge"), lambda: computer.type("Tiny")):
        with pytest.raises(aci.ActionFailed, match=r"is disabled|no option"):
            attempt()
    assert in_page(computer, "s.value") == "Small"


def test_a_native_list_that_loads_its_options_when_pressed_offers_them(computer, show):
    page = show("<select onmousedown=\"this.add(new Option('Late'))\"><option>First</select>")
    assert "Late" in computer.click(page.find("combobox")).notes[0]


def test_a_choice_that_the_page_undoes_is_an_error(computer, show):
    page = show(
        "<select onchange='this.value = 1'><option>1<option>2</select><input type=checkbox onclick='return false'>"
    )
    with pytest.raises(aci.ActionFailed, match="put it back"):
        computer.select(page.find("combobox"), "2")
    with pytest.raises(aci.ActionFailed, match="did not check"):
        computer.select(page.find("checkbox"), True)


@pytest.mark.parametrize(
    ("control", "role", "value"),
    [
        ("<select onchange='fetch(`/no`).then(() => value = 1)'><option>1<option>2</select>", "combobox", "2"),
        ("<select name=n onchange='redraw()'><option>1<option>2</select>", "combobox", "2"),
        ("<button role=switch aria-checked=false onclick='redraw()'>Alerts TRY</button>", "switch", True),
        ("<label><input type=radio name=r checked>A</label><label><input type=radio name=r onclick='redraw()'>B TRY",
         "radio", "B 0"),
    ],
)  # fmt: skip
def test_a_choice_that_the_page_undoes_while_it_redraws_is_an_error(computer, show, control, role, value):
    page = show(f"""<div id=box></div><script>let tries = 0;
        (redraw = () => box.innerHTML = "{control}".replace("TRY", tries++))()</script>""")
    with pytest.raises(aci.ActionFailed, match=r"put it back|did not check|did not keep"):
        computer.select(page.find_all(role)[0], value)


def test_a_ticked_row_that_leaves_is_not_confused_with_the_one_that_moves_up(computer, show):
    row = "<label><input type=checkbox name=done onclick='parentNode.remove(); box.append(spare.firstChild)'>Buy {}</label>"
    page = show(f"<p id=box>{row.format('milk')}{row.format('eggs')}</p><template id=t>{row.format('tea')}</template>"
                "<script>spare = t.content</script>")  # fmt: skip
    assert "not read back" in computer.select(page.find("checkbox", "Buy milk"), True).notes[0]
    assert in_page(computer, "box.textContent") == "Buy eggsBuy tea"


def test_a_menu_that_acts_and_resets_itself_is_no_error(computer, show):
    page = show("<select onchange='o.append(value); selectedIndex = 0'><option>Actions<option>2</select><p id=o>")
    computer.select(page.find("combobox"), "2")
    assert in_page(computer, "o.textContent") == "2"


@pytest.mark.parametrize("when", ["make()", "requestAnimationFrame(make)", "fetch('/options').then(make)"])
def test_a_custom_dropdown_shows_the_options_that_it_makes(computer, show, when):
    page = show(f"""<div role=combobox id=c tabindex=0 onmousedown="{when}">Pick</div><ul role=listbox id=l></ul>
        <script>make = () => l.innerHTML = "<li role=option>Red<li role=option>Blue";
        l.onclick = e => {{ c.textContent = e.target.textContent; l.innerHTML = "" }}</script>""")
    computer.click(computer.click(page.find("combobox")).find("option", "Blue"))
    assert in_page(computer, "c.textContent") == "Blue"


EDITOR = """<div id=f contenteditable style="white-space:pre-wrap">old</div><script>state = "old";
    f.onbeforeinput = e => {
        e.preventDefault();
        if (!getSelection().isCollapsed) state = "";
        state += e.inputType == "insertParagraph" ? "\\n" : e.data ?? "";
        f.textContent = state;
        getSelection().collapse(f, f.childNodes.length);
    };
    new MutationObserver(() => f.textContent == state || (f.textContent = state))
        .observe(f, {subtree: true, childList: true, characterData: true})</script>"""
CONTROLLED = """<input id=f value=old><script>state = "old";
    const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
    let tracked = state;
    Object.defineProperty(f, "value", {get: native.get, set(text) { native.set.call(f, tracked = text) }});
    oninput = () => { if (f.value != tracked) state = f.value; f.value = state }</script>"""


@pytest.mark.parametrize("html", [EDITOR, CONTROLLED], ids=["editor", "controlled"])
def test_the_state_of_an_app_that_owns_its_field_holds_the_text(computer, show, html):
    box = show(html).find("textbox")
    for text in ("new 你好", "new 你好", "long " * 20 + "end", ""):
        assert computer.type(text, into=box).notes == ()
        assert in_page(computer, "state") == text


def test_code_keeps_its_indentation_in_an_editor_that_indents_and_a_last_line_break_presses_enter(computer, show):
    page = show("""<div id=f contenteditable style="white-space:pre; font-family:monospace">old</div><script>enters = 0;
        f.onkeydown = e => e.key != "Enter" || (enters++, document.execCommand("insertText", false, "\\n  "), false)
        </script>""")
    code = "def f():\n    return 1\nf()"
    computer.type(code, into=page.find("textbox"))
    assert in_page(computer, "[f.innerText, enters]") == [code, 0]
    computer.type(code + "\n", into=page.find("textbox"))
    assert in_page(computer, "enters") == 1


def test_an_editor_with_no_label_keeps_its_name_as_its_text_is_coloured(computer, show):
    page = show("<div class=source contenteditable><span class=keyword>def</span></div>")
    assert page.find("textbox").name == "source"


def test_dates_and_times_take_their_value_or_say_which_they_take(computer, show):
    values = {"date": "2027-03-09", "time": "14:05", "month": "2027-03", "datetime-local": "2027-03-09T14:05"}
    page = show("".join(f"<input type={kind} aria-label={kind} onchange='seen = this.value'>" for kind in values))
    for kind, value in values.items():
        computer.type(value, into=page.find(name=kind))
        with pytest.raises(aci.ActionFailed, match="a value like"):
            computer.type("03/09/2027", into=page.find(name=kind))
        assert in_page(computer, "seen") == computer.read(page.find(name=kind)) == value


def test_a_date_typed_at_the_focus_is_not_scrambled(computer, show):
    computer.click(show("<input id=f type=date>").refs[0])
    computer.type("2027-03-09")
    assert in_page(computer, "f.value") == "2027-03-09"


@pytest.mark.parametrize(
    ("field", "text", "said"),
    [
        ("<input id=f readonly onclick='picker()'>", "2027-03-09", "read-only"),
        ("<input id=f type=date max=2026-12-31>", "2027-03-09", "to 2026-12-31"),
        ("<input id=f type=date onchange='this.value = null'>", "2027-03-09", "did not accept"),
        ("<input id=f maxlength=3>", "12345", "at most 3"),
        ("<input id=f type=number>", "ten", "only a number"),
        ("<input id=f disabled>", "a", "disabled"),
        ("<input id=f onkeydown='return false'>", "a", "did not accept"),
    ],
)
def test_text_that_a_field_will_not_take_is_an_error(computer, show, field, text, said):
    with pytest.raises(aci.ActionFailed, match=said):
        computer.type(text, into=show(field).refs[0])
    assert in_page(computer, "f.value") == ""


def test_typing_at_the_focus_says_when_the_field_took_none_or_part(computer, show):
    page = show("<input aria-label=Fixed readonly><input aria-label=Short maxlength=3>")
    computer.click(page.find(name="Fixed"))
    with pytest.raises(aci.ActionFailed, match="read-only"):
        computer.type("a")
    computer.click(page.find(name="Short"))
    with pytest.raises(aci.ActionFailed, match='holds "123"'):
        computer.type("12345")


def test_a_field_that_reformats_its_text_says_what_it_holds(computer, show):
    box = show("<input oninput='this.value = this.value.toUpperCase()'>").find("textbox")
    for _ in range(2):
        assert computer.type("abc", into=box).notes == ('The field now holds "ABC".',)


@pytest.mark.parametrize("advance", ["next()", "setTimeout(next, 10)"])
def test_a_code_is_spread_over_boxes_that_pass_the_focus_on(computer, show, advance):
    box = f"<input maxlength=1 size=1 oninput='const next = () => this.nextElementSibling?.focus(); {advance}'>"
    assert computer.type("4821", into=show(f"<div id=d>{box * 4}</div>").refs[0]).notes == ()
    assert in_page(computer, "[...d.children].map(box => box.value)") == list("4821")


def test_a_form_that_the_browser_holds_back_names_the_field(computer, show, site):
    page = show("<form action=/sent><input required type=email aria-label=Email><button>Send</button></form>")
    assert computer.click(page.find("button")).notes[0].startswith('textbox "Email" is not valid: ')
    assert "is not valid" in computer.type("ann\n", into=page.find("textbox")).notes[0]
    assert site.count("/sent") == 0


def test_an_editor_that_takes_its_keys_through_an_unseen_field_can_be_typed_into(show, computer):
    page = show("""<div style="height:0;overflow:hidden"><textarea tabindex=0></textarea></div>
        <div style="font-family:monospace"><div style="overflow:hidden;position:relative;width:3px;height:0">
        <textarea tabindex=0 id=keys style="position:absolute;bottom:-1em;width:1000px;height:1em"></textarea></div>
        <pre id=code>old</pre></div><script>
        keys.onkeydown = (event) => { if (event.ctrlKey && event.key === "a") code.textContent = "" }
        keys.oninput = () => { code.textContent += keys.value; keys.value = "" }</script>""")
    [editor] = page.find_all("textbox")
    page = computer.type("select 1\nfrom t", into=editor)
    assert (editor.name, computer.read(editor), page.notes) == ("code editor", "select 1\nfrom t", ())
