"""Whatever a person can operate has one ref, with its role, its visible name and its state."""

import re

import pytest

from tests.support.probes import in_page

CLIPPED = "position:absolute; width:1px; height:1px; overflow:hidden; clip-path:inset(50%)"
LOG = "<script>hits = []</script>"


def lines(page):
    return [re.sub(r" \[ref_\d+\]", "", line.strip()) for line in page.text.splitlines()]


@pytest.mark.parametrize(
    "html",
    [
        f"<label><span style='{CLIPPED}'>INPUT></span><span>Even</span></label>",
        f"<div onclick='c.checked = true'><span style='{CLIPPED}'>INPUT></span><span>Even</span></div>",
        "<div onclick='c.checked = true'>INPUT hidden><span>Even</span></div>",
        "<div style=cursor:pointer>INPUT style=opacity:0><label for=c>Even</label></div>",
        "<label>INPUT><i style='position:absolute; left:0; width:40px; height:30px'></i>Even</label>",
    ],
    ids=["clipped wrapper", "no label element", "not laid out", "transparent", "under decoration"],
)
def test_a_restyled_checkbox_is_listed_once_and_takes_a_click(computer, show, html):
    page = show(html.replace("INPUT", "<input id=c type=checkbox"))
    assert lines(page) == ['- checkbox "Even"']
    computer.click(page.refs[0])
    assert in_page(computer, "c.checked")


def test_a_custom_list_shows_its_value_and_opens_through_an_input_of_no_width(computer, show):
    page = show(f"""<p>City</p><div style="border:1px solid; width:200px; cursor:pointer" onclick=hits.push(1)><span>Oslo</span>
        <input role=combobox style="width:0; opacity:0; border:0; padding:0">
        <input aria-hidden=true tabindex=-1 value=3 style="position:absolute; opacity:0; pointer-events:none"></div>{LOG}""")
    assert lines(page) == ['- combobox "City" value="Oslo"']
    computer.click(page.refs[0])
    assert in_page(computer, "hits") == [1]


def test_a_slider_behind_its_thumb_has_its_range(show):
    page = show(f"""<p>Price</p><div style=cursor:pointer><div style="width:20px; height:20px">
        <input type=range aria-label=Price min=5 max=50 value=9 style="{CLIPPED}"></div></div>""")
    assert lines(page) == ['- slider "Price" type=range min=5 max=50 value="9"']


def test_a_custom_element_has_the_role_and_state_of_its_internals(computer, show):
    page = show("""<x-switch id=s style="display:inline-block; width:30px; height:20px"></x-switch><label for=s>Dark</label><script>
        customElements.define("x-switch", class extends HTMLElement { static formAssociated = true
          aria = Object.assign(this.attachInternals(), {role: "switch", ariaChecked: "false"})
          connectedCallback() { this.onclick = () => this.aria.ariaChecked = "true" } })</script>""")
    assert lines(computer.select(page.find("switch", "Dark"), True)) == ['- switch "Dark" checked']


@pytest.mark.parametrize(
    ("hidden", "shown"),
    [("visibility:hidden", "visibility:visible"), ("opacity:0; pointer-events:none", "opacity:1; pointer-events:auto"),
     ("display:none", "display:inline")],
)  # fmt: skip
def test_buttons_that_show_on_hover_are_listed_and_take_a_click(computer, show, hidden, shown):
    rows = "".join(f"<li>Row {n} <span><button onclick=hits.push({n})><b>Edit</b></button></span>" for n in range(2))
    page = show(f"""<style>span {{{hidden}}} li:hover > span {{{shown}}}</style><ul onclick="event.target.matches('li') && hits.push('row')">
        {rows}</ul><button style="{hidden}">Never</button>{LOG}""")
    assert [ref.name for ref in page.find_all("button")] == ["Edit", "Edit"]
    computer.click(page.find_all("button")[1])
    assert in_page(computer, "hits") == [1]


def test_a_row_whose_script_draws_buttons_on_hover_has_a_ref(computer, show):
    page = show("<table><tr onmouseenter=\"c.innerHTML = '<button>Edit</button>'\"><td>Sale<td id=c></table>")
    assert computer.hover(page.find("row")).find("button", "Edit")


def test_icon_words_resize_handles_and_doubled_labels_are_left_out(show):
    page = show("""<style>i {font-family: "Material Symbols Rounded"}</style><button><i>keyboard_arrow_down</i> More</button>
        <button><i>delete_forever</i></button><div onmousedown=f() style="width:4px; height:40px; cursor:col-resize"></div>
        <p>Name:</p><input aria-label=Name><p><i>info</i> hello""")
    assert lines(page) == ['- button "More"', '- button "delete forever"', '- textbox "Name"', "- text: hello"]


def test_the_squares_of_a_calendar_are_found_only_by_a_query(computer, show):
    days = "".join(
        f"<rect x={n // 7 * 12} y={n % 7 * 12} width=10 height=10 aria-label='Day {n}.' onclick=f() />"
        for n in range(365)
    )
    page = show(f"<svg width=700 height=90>{days}</svg>")
    assert not page.refs
    assert "365 small squares" in page.text
    assert computer.observe(query="Day 77.").find(name="Day 77")


def test_a_radio_group_and_a_sortable_header_have_their_roles_and_visible_names(show):
    page = show("""<div><label>Shipping</label><div><div role=radiogroup><label><input type=radio>Post</label></div></div></div>
        <table><tr><th onclick=sort()>Weight<tr><td>3</table>""")
    assert {'radiogroup "Shipping"', 'columnheader "Weight"'} <= {ref.label for ref in page.refs}


def test_a_combobox_inside_a_combobox_is_one_control(show):
    page = show("<p>Welcome</p><div role=combobox>Oslo <input role=combobox aria-label=City style=opacity:0></div>")
    assert lines(page) == ["- text: Welcome", '- combobox "City" value="Oslo"']
