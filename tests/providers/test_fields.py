"""Lists and other fields whose markup says less than their picture does."""

import pytest

from tests.providers.test_styled_controls import lines
from tests.support.probes import in_page

BUTTON = "<button id=b aria-haspopup=listbox {}><span id=v>Oslo</span></button>"
FOCUS_HOLDER = "<input readonly aria-hidden=true style='position:absolute; opacity:0; pointer-events:none'>"


@pytest.mark.parametrize(
    ("html", "role"),
    [
        ("<label for=c>City</label><div id=c role=combobox aria-label=Oslo>Oslo</div>", "combobox"),
        ("<p id=l>City</p><div role=combobox aria-labelledby=l aria-label=Oslo>Oslo</div>", "combobox"),
        ("<div onclick=b.focus()><label id=l>City</label></div>" + BUTTON.format("aria-labelledby='l v'"), "button"),
        ("<label for=b>City</label>" + BUTTON.format("aria-labelledby=v"), "button"),
        (f"<label>City</label><div>{FOCUS_HOLDER}{BUTTON.format('aria-labelledby=v')}</div>", "button"),
    ],
    ids=["label for a box", "referred label", "label and value", "overruled label", "loose label"],
)
def test_a_list_is_named_by_its_label_and_not_by_its_value(show, html, role):
    assert lines(show(html)) == [f'- {role} "City" value="Oslo"']


def test_a_list_with_no_label_keeps_its_own_words(show):
    assert lines(show("<p>12 results</p>" + BUTTON.format(""))) == ["- text: 12 results", '- button "Oslo"']


def test_values_are_parted_by_commas_that_a_style_draws(show):
    page = show("""<style>i:not(:last-child)::after {content: ", "}</style>
        <label>Towns</label><button aria-haspopup=listbox><i>Oslo</i><i>Rome</i></button>""")
    assert lines(page) == ['- button "Towns" value="Oslo, Rome"']


COUNTING = """<label for=field>Towns</label>
<div style="border:1px solid; width:400px; display:flex"><span id=chips style=display:flex></span>
  <input id=field role=combobox readonly aria-controls=menu style="border:0; background:none" onclick="menu.hidden = false"
    onkeydown="menu.hidden = true"></div>
<div id=menu role=listbox aria-multiselectable=true hidden onmousedown="return false"
  style="position:absolute; height:90px; width:200px; overflow:auto" onscroll=draw()></div>
<script>
  const towns = ["Oslo", "Rome", "Bern", "Riga", "Graz", "Cork", "Bonn", "Lyon", "Brno"];
  chosen = CHOSEN;
  function flip(town) {
    chosen = chosen.includes(town) ? chosen.filter((other) => other !== town) : [...chosen, town];
    draw();
  }
  function draw() {
    const chip = (text, more) => `<div style=margin:4px>${text}<i class="p-remove" ${more}
      style="width:12px; height:12px; float:right" onclick="flip('${text}')"></i></div>`;
    const counter = chosen.length > 2 ? chip(chosen.length - 2, "hidden") : "";
    chips.innerHTML = counter + chosen.slice(-2).map((town) => chip(town, "")).join("");
    const first = Math.floor(menu.scrollTop / 30);
    menu.innerHTML = `<div style=height:270px>${towns.slice(first, first + 4).map((town, n) =>
      `<div role=option aria-selected=${chosen.includes(town)} onclick="flip('${town}')"
        style="position:absolute; height:30px; top:${(first + n) * 30}px">${town}</div>`).join("")}</div>`;
  }
  draw();
</script>"""


@pytest.mark.parametrize(
    ("before", "wanted"),
    [
        ([], ["Oslo", "Rome", "Bern"]),
        (["Brno", "Lyon", "Bonn", "Cork"], ["Oslo"]),
        (["Brno", "Oslo", "Rome"], ["Oslo", "Rome", "Bern"]),
    ],
    ids=["a count appears", "counted ones come into view", "a counted one stays out of view"],
)
def test_select_sets_a_list_that_only_counts_some_of_its_choices(computer, show, before, wanted):
    page = show(COUNTING.replace("CHOSEN", str(before)))
    computer.select(page.find("combobox", "Towns"), wanted)
    assert sorted(in_page(computer, "chosen")) == sorted(wanted)


def test_the_cross_of_a_chip_is_named_after_it(computer, show):
    computer.click(show(COUNTING.replace("CHOSEN", "['Oslo', 'Rome']")).find("clickable", "remove Rome"))
    assert in_page(computer, "chosen") == ["Oslo"]


def test_an_option_that_labels_a_checkbox_is_listed_once(computer, show):
    page = show("""<p>Extras</p><p aria-live=polite style="position:fixed; clip:rect(0,0,0,0)">Saved</p>
        <div role=listbox><label role=option><input id=c type=checkbox readonly>Cable</label></div>""")
    assert lines(page) == ['- listbox "Extras"', '- checkbox "Cable"']
    computer.select(page.find("listbox"), ["Cable"])
    assert in_page(computer, "c.checked")


def test_a_transparent_file_input_is_named_by_the_words_under_it(computer, show, tmp_path):
    page = show("""<div style=position:relative><p>Drop a <a>receipt</a></p>
        <input id=f type=file style="position:absolute; inset:0; opacity:0.001; pointer-events:none"></div>""")
    assert lines(page) == ['- button "Drop a receipt" type=file']
    (file := tmp_path / "taxi.txt").write_text("12")
    computer.upload(page.refs[0], file)
    assert in_page(computer, "f.files[0].name") == "taxi.txt"


def test_a_checkbox_with_a_blank_label_is_listed(computer, show):
    page = show("<div><input id=c type=checkbox aria-label=Pick style=opacity:0><label for=c></label></div>")
    computer.select(page.find("checkbox", "Pick"), True)
    assert in_page(computer, "c.checked")


def test_a_checkbox_that_is_hidden_with_its_picture_is_not_listed(show):
    page = show("""<div onclick=void(0)><div hidden><span></span>
        <div><input type=checkbox aria-label=All style=opacity:0></div></div><span>Price</span></div>""")
    assert lines(page) == ['- clickable "Price"']


def test_a_field_between_buttons_has_its_label_once(show):
    step = "<i part={}-button style='cursor:pointer; padding:9px'></i>".format
    page = show(f"""<label id=l for=n style=display:block>Seats</label>
        <div onclick=n.focus()>{step("decrease")}<input id=n aria-labelledby=l>{step("increase")}</div>""")
    assert lines(page) == ['- clickable "decrease"', '- textbox "Seats"', '- clickable "increase"']


def test_the_numbers_along_a_slider_are_left_out(show):
    page = show("""<p>Budget</p><div style=display:flex><div>0</div><div>50</div><div>100</div>
        <div role=slider aria-valuenow=35 style="width:20px; height:20px"></div></div>""")
    assert lines(page) == ['- slider "Budget" min=0 max=100 value="35"']


def test_the_chosen_one_of_tabs_with_no_roles_says_so(show):
    page = show("""<style>.tab {cursor: pointer}</style>
        <div class=tab>Open</div><div class="tab tab--selected">Closed</div>""")
    assert lines(page) == ['- clickable "Open"', '- clickable "Closed" selected']


def test_a_field_that_is_transparent_under_its_label_is_listed(computer, show):
    page = show("""<style>.fades {opacity: 0} .fades:focus-within {opacity: 1}</style>
        <div><span style="position:absolute; pointer-events:none">Town</span>
        <div class=fades><input id=t aria-label=Town></div></div>
        <div class=fades><input aria-label=Trap></div>""")
    assert lines(page) == ['- textbox "Town"']
    computer.type("Oslo", into=page.refs[0])
    assert in_page(computer, "t.value") == "Oslo"
