"""`select` on each kind of custom control. The pages keep what was committed in `state`."""

import pytest

import aci_sdk as aci
from aci_sdk.safety.page_classes import judge
from aci_sdk.threads import submit
from aci_sdk.toolset import actions as act
from tests.support.probes import in_page, provider_of

# `draw` fills a popup at the end of the body. `pick` is what a trusted click on an option does.
POPUP = """<script>
state = "Oslo"; names = ["Oslo", "New York", "York", "Yorkshire"]; role = "option"
popup = Object.assign(document.createElement("div"), {style: "position:absolute; top:40px; background:#eee", hidden: true})
document.body.append(popup)
draw = (shown = names) => {
  popup.innerHTML = shown.map(name => `<div ${role && "role=" + role}>${name}</div>`).join("") || "No results"
  popup.hidden = false
}
pick = name => { state = box.textContent = name; popup.hidden = true }
popup.onmousedown = event => event.preventDefault()
popup.onclick = event => event.isTrusted && pick(event.composedPath().find(node => node.localName == "div").textContent)
onkeydown = event => { if (event.key == "Escape") popup.hidden = true }
</script>"""
PLAIN = f"<div id=box role=combobox aria-label=City tabindex=0 onclick=draw()>Oslo</div>{POPUP}"
SEARCHABLE = f"""<input id=box role=combobox aria-label=City value=Oslo onblur="value = state; popup.hidden = true"
    oninput="value || (state = ''); setTimeout(() => draw(names.filter(name => name.includes(value))), 50)">{POPUP}
    <script>pick = name => {{ state = box.value = name; popup.hidden = true }}</script>"""
LISTS = {
    "portal": PLAIN,
    "no roles": PLAIN + "<script>role = ''</script>",
    "shadow root": PLAIN + "<div id=host></div><script>host.attachShadow({mode: 'open'}).append(popup)</script>",
    "searchable": SEARCHABLE,
    "hidden input": """<div style="position:relative" onclick="menu.hidden = !menu.hidden"><input type=hidden><div id=box>Oslo</div>
        <div id=menu hidden style="position:absolute" onclick="state = box.textContent = event.target.textContent">
        <div>Oslo</div><div>New York</div><div>York</div></div></div><script>state = "Oslo"; popup = menu</script>""",
}


def state(computer):
    return in_page(computer, "state")


@pytest.mark.parametrize("html", LISTS.values(), ids=LISTS)
def test_a_list_takes_the_very_option_or_fails_and_is_left_as_it_was(computer, show, html):
    box = show(html).find("combobox")
    with pytest.raises(aci.ActionFailed, match=r'no option "Yor". It has .*"New York"'):
        computer.select(box, "Yor")
    assert in_page(computer, "[state, popup.hidden]") == ["Oslo", True]
    assert computer.select(box, "york").find("combobox").value == "York"
    assert in_page(computer, "[state, popup.hidden]") == ["York", True]


@pytest.mark.parametrize("html", [PLAIN, SEARCHABLE], ids=["plain", "searchable"])
def test_a_choice_that_the_page_drops_is_an_error(computer, show, html):
    page = show(html + "<script>pick = () => popup.hidden = true</script>")
    with pytest.raises(aci.ActionFailed, match="did not keep"):
        computer.select(page.find("combobox"), "York")


def test_two_options_of_one_name_are_not_guessed_between(computer, show):
    page = show(PLAIN + "<script>names = ['Portland<p>Maine</p>', 'Portland<p>Oregon</p>']</script>")
    with pytest.raises(aci.ActionFailed, match="several options"):
        computer.select(page.find("combobox"), "Portland")
    assert state(computer) == "Oslo"


def test_a_plain_field_that_offers_the_text_as_an_option_has_it_chosen(computer, show):
    field = show(SEARCHABLE.replace("role=combobox", "") + "<script>names.push('Delete all')</script>").find("textbox")
    computer.select(field, "York")
    run = computer.run(
        "Tidy",
        agent=lambda me, goal: me.select(field, "Delete all"),
        ask="irreversible",
        approve=lambda question: False,
    )
    assert run.wait().approvals().action_class.tolist() == ["irreversible"]
    assert state(computer) == "York"


@pytest.mark.parametrize(
    "script",
    [
        """draw = () => { popup.hidden = false; const first = Math.floor(popup.scrollTop / 20)
          popup.innerHTML = `<div style="height:2000px; box-sizing:border-box; padding-top:${first * 20}px">${rows(first, 10)}</div>` }
        popup.onscroll = () => draw()""",
        """draw = () => { popup.hidden = false; popup.innerHTML = rows(0, 25) }
        popup.onscroll = () => popup.scrollTop + 210 > popup.scrollHeight &&
          setTimeout(() => popup.insertAdjacentHTML("beforeend", rows(popup.children.length, 25)), 60)""",
    ],
    ids=["virtual", "lazy"],
)
def test_a_long_list_is_scrolled_until_it_draws_the_option(computer, show, script):
    page = show(f"""{PLAIN}<script>popup.style.cssText += "height:200px; width:200px; overflow:auto; overflow-anchor:none"
        rows = (first, length) => Array.from({{length}}, (_, n) => `<div role=option style=height:20px>Row ${{first + n}}</div>`).join("")
        {script}</script>""")
    computer.select(page.find("combobox"), "Row 60")
    assert state(computer) == "Row 60"


def test_a_list_of_several_ends_with_exactly_those_asked_for(computer, show):
    box = show(f"""<div style="border:1px solid" onclick="draw(names.filter(name => !state.includes(name)))"><span id=chips></span>
        <input role=combobox aria-label=Cities autocomplete=new-password readonly style="width:0; border:0; padding:0"></div>{POPUP}<script>
        keep = chosen => {{ state = chosen; popup.hidden = true
          chips.innerHTML = state.map(name => `<span style=display:inline-block>${{name}}<button data-name="${{name}}">×</button></span>`).join("") }}
        pick = name => keep([...state, name])
        chips.onclick = event => {{ event.stopPropagation(); keep(state.filter(name => name != event.target.dataset.name)) }}
        keep(["Oslo"])</script>""").find("combobox")
    with pytest.raises(aci.ActionFailed, match='no option "Rome"'):
        computer.select(box, ["York", "Rome"])
    assert state(computer) == ["Oslo"]
    assert computer.select(box, ["York", "New York"]).find("combobox").value == "York, New York"
    assert state(computer) == ["York", "New York"]


def test_a_list_of_one_is_put_back_if_it_is_given_several(computer, show):
    with pytest.raises(aci.ActionFailed):
        computer.select(show(PLAIN).find("combobox"), ["York", "New York"])
    assert state(computer) == "Oslo"


def test_a_picker_that_shows_its_choice_only_by_ticks(computer, show):
    page = show(f"""<div role=combobox tabindex=0 onclick=redraw()><b>Labels</b></div>{POPUP}<script>state = ["Oslo"]
        redraw = () => draw(names.map(name => `${{name}} <svg class=icon-check width=9 height=9
          visibility=${{state.includes(name) ? "visible" : "hidden"}}></svg>`))
        pick = text => {{ const name = text.trim()
          state = state.includes(name) ? state.filter(other => other != name) : [...state, name]; redraw() }}</script>""")
    computer.select(page.find("combobox", "Labels"), ["York", "New York"])
    assert in_page(computer, "[state, popup.hidden]") == [["York", "New York"], True]
    ticked = [ref.name for ref in computer.click(page.find("combobox")).refs if "checked" in ref.states]
    assert ticked == ["New York", "York"]


RADIOS = """<fieldset onchange="state = event.target.value"><legend>Role</legend><label><input type=radio name=r value=1>Viewer</label>
    <label><input type=radio name=r value=2>Admin</label><label><input type=radio name=r value=3>No</label></fieldset>"""


def test_a_radio_is_chosen_by_label_through_its_group_or_any_radio_of_it(computer, show):
    page = show(RADIOS)
    for target, value, chosen in [("Role", "Viewer", "1"), ("Viewer", "No", "3"), ("Viewer", True, "1")]:
        computer.select(page.find(name=target), value)
        assert state(computer) == chosen
    with pytest.raises(aci.ActionFailed, match=r'It has \["Viewer","Admin","No"\]'):
        computer.select(page.find("group"), "View")


def test_segments_are_chosen_but_a_plain_button_is_not_pressed(computer, show):
    page = show("""<div onclick="for (const b of children) b.ariaPressed = b == event.target; state = event.target.textContent">
        <button aria-pressed=true>Day</button><button aria-pressed=false>Week</button></div>
        <form onclick="state = 'pressed'"><button type=button>Save</button><button type=button>Reset</button></form>""")
    computer.select(page.find("button", "Day"), "Week")
    with pytest.raises(aci.ActionFailed, match="not a form control"):
        computer.select(page.find("button", "Save"), "Reset")
    assert state(computer) == "Week"


def test_native_sliders_are_moved_by_trusted_input(computer, show):
    page = show("""<div oninput="state = event.isTrusted && +event.target.value"><input type=range aria-label=Far max=100000 step=5>
        <input type=range aria-label=Fine max=1 step=0.05 dir=rtl></div>""")
    for name, value in [("Far", 73415), ("Fine", 0.35)]:
        computer.select(page.find("slider", name), value)
        assert state(computer) == value
    with pytest.raises(aci.ActionFailed, match=r"from 0 to 1, in steps of 0\.05"):
        computer.select(page.find("slider", "Fine"), 0.33)


THUMBS = """<div style="position:relative; height:20px"><i role=slider></i><i role=slider></i></div><script>
    state = [2, 4]; thumbs = [...document.querySelectorAll("i")]; format = value => value
    draw = () => thumbs.forEach((thumb, n) => Object.assign(thumb, {tabIndex: 0, ariaValueMax: 10, ariaValueNow: state[n],
      ariaValueText: format(state[n]), style: `position:absolute; width:20px; height:20px; left:${state[n] * 30}px`}))
    move = (n, to) => { state[n] = Math.min(Math.max(to, n ? state[0] : 0), n ? 10 : state[1]); draw() }
    onkeydown = ({key, target}) => move(n = thumbs.indexOf(target), state[n] + ({ArrowRight: 2, ArrowLeft: -2}[key] ?? 0))
    draw()</script>"""


def test_two_thumbs_are_set_together_and_go_back_if_a_value_is_out_of_reach(computer, show):
    low, high = show(THUMBS).find_all("slider")
    computer.select(low, ["6", "10"])
    for thumb, value in [(low, 3), (high, 2), (high, 11)]:
        with pytest.raises(aci.ActionFailed):
            computer.select(thumb, value)
        assert state(computer) == [6, 10]


@pytest.mark.parametrize(
    ("format", "value"), [("'ABCDEFGHIJK'[value]", "I"), ("'$' + value * 50", "$400"), ("value * 100", 800)]
)
def test_a_slider_takes_the_value_that_it_shows(computer, show, format, value):
    computer.select(show(f"{THUMBS}<script>format = value => {format}; draw()</script>").find_all("slider")[1], value)
    assert state(computer) == [2, 8]


def test_a_slider_that_takes_no_keys_is_dragged(computer, show):
    page = show(f"""{THUMBS}<script>onkeydown = null
        onpointermove = event => event.buttons && move(1, Math.round((event.x - 18) / 30))</script>""")
    computer.select(page.find_all("slider")[1], 9)
    assert state(computer) == [2, 9]


def test_the_gate_judges_the_option_that_would_be_chosen(computer, show):
    page = show(f"""{RADIOS}<input role=combobox aria-label=Action><input aria-label=Username>
        <select aria-label=Level><option value=1>Guest<option value=2>Owner</select>
        <button aria-haspopup=true>Delete account</button>""")

    def asks(name, value):
        action = act.Select(target=page.find(name=name).ref, value=value)
        element = submit(provider_of(computer).resolve(action)).result(10).element
        return judge(action, element).action_class == "irreversible"

    grave = [("Viewer", "Admin"), ("Role", "Admin"), ("Role", "2"), ("Level", 2), ("Admin", True), ("Action", "Delete")]
    grave += [("Action", ("Tag", "Publish")), ("Delete account", "Later")]
    harmless = [("Admin", "Viewer"), ("Level", 1), ("Action", "Rename"), ("Username", "admin")]
    assert [case for case in grave + harmless if asks(*case)] == grave


def test_typed_text_does_not_pass_for_a_choice(computer, show):
    page = show("""<input role=combobox oninput="l.hidden = false">
        <ul id=l role=listbox hidden onclick="hidden = true"><li role=option>Ann</ul>""")
    with pytest.raises(aci.ActionFailed, match="did not keep"):
        computer.select(page.find("combobox"), "Ann")
    assert in_page(computer, "document.querySelector('input').value") == ""


def test_a_value_may_be_shown_after_a_caption(computer, show):
    page = show(
        PLAIN + "<script>pick = name => { box.textContent = 'To: ' + (state = name); popup.hidden = true }</script>"
    )
    computer.select(page.find("combobox"), "York")
    assert state(computer) == "York"
    in_page(computer, "pick = () => { box.textContent = 'To: New York'; popup.hidden = true }; 0")
    with pytest.raises(aci.ActionFailed, match="did not keep"):
        computer.select(page.find("combobox"), "York")


def test_closing_a_list_leaves_its_dialog_open(computer, show):
    page = show("""<dialog id=d><div role=combobox tabindex=0 onclick="l.hidden = !l.hidden">A</div>
        <ul role=listbox id=l hidden><li role=option>A</ul></dialog><script>d.showModal()</script>""")
    with pytest.raises(aci.ActionFailed, match="no option"):
        computer.select(page.find("combobox"), "Z")
    assert in_page(computer, "[d.open, l.hidden]") == [True, True]
