import pandas as pd
import pytest

import aci_sdk as aci


def test_the_shops_price_list_is_a_typed_frame(computer, shop):
    computer.navigate(f"{shop.url}/prices")
    [prices] = computer.tables()
    assert prices.Price.tolist() == [product.price for product in shop.products]
    assert prices.dtypes.astype(str).tolist() == ["string", "string", "float64", "float64", "int64"]


def test_tables_keep_spans_codes_and_the_pages_way_of_writing_numbers(computer, show, other_site):
    framed = other_site.page("<table lang=de><tr><th>Preis<tr><td>1.234,5<tr><td>1.000</table>")
    show(f"""<table><caption>Sales</caption><thead><tr><th rowspan=2>Zip<th colspan=2>Units<th rowspan=2>Id<tr><th>A<th>B</thead>
        <tr><td rowspan=2>02134<td>1,200<td><td>12345678901234567890<tr><td>−3<td><input value=7><td>1<tr hidden><td>x</table>
        <table hidden><tr><td>hidden</table>
        <div role=grid><div role=row><b role=columnheader>N</b><b role=columnheader>N</b></div>
        <div role=row><i role=gridcell>NA</i><i role=gridcell>$5</i></div></div><iframe src={framed}></iframe>""")
    sales, grid, german = computer.tables()
    assert (sales.attrs["name"], list(sales)) == ("Sales", ["Zip", "Units A", "Units B", "Id"])
    assert sales.values.tolist() == [["02134", 1200, pd.NA, "12345678901234567890"], ["02134", -3, 7, "1"]]
    assert grid.to_dict("records") == [{"N": "NA", "N (2)": "$5"}]
    assert german.Preis.tolist() == [1234.5, 1000]
    assert computer.tables(numbers=False)[2].Preis.tolist() == ["1.234,5", "1.000"]


def test_read_gives_text_values_and_the_whole_page(computer, show):
    page = show("<h1>A <i>title</i></h1><input value=typed><p hidden>no</p><p style='margin-top:3000px'>far</p>")
    assert (computer.read(page.find("heading")), computer.read(page.find("textbox"))) == ("A title", "typed")
    assert computer.read().split() == ["A", "title", "far"]


def test_each_format_has_its_own_parts(computer, show):
    button = show(
        "<button class=big>Go &lt;</button><input type=password value=hunter2><script>1</script><p hidden>no"
    ).find("button")
    formats = {name: computer.observe(name) for name in ("hybrid", "accessibility", "screenshot", "dom")}
    assert {name: (bool(page.text), bool(page.image)) for name, page in formats.items()} == {
        "hybrid": (True, True),
        "accessibility": (True, False),
        "screenshot": (False, True),
        "dom": (True, False),
    }
    assert f'<button class="big" ref="{button.ref}">Go &lt;</button>' in formats["dom"].text
    assert not any(word in formats["dom"].text for word in ("hunter2", "script", ">no<"))


def test_console_and_network_give_what_is_new_since_the_last_read(computer, show, site):
    site.serve("/moved", status=302, headers={"Location": "/gone"})
    site.serve("/gone", status=404)
    page = show("<button onclick=\"console.warn('hi', 2, {a: 1}); fetch('/moved'); null.x\">Go</button>")
    assert computer.network().url.tolist()[0] == page.url
    computer.click(page.find("button"))
    console, network = computer.console(), computer.network().query("type == 'fetch'")
    assert console.level.tolist() == ["warning", "exception"]
    assert console.text[0] == "hi 2 {a: 1}"
    assert network[["url", "status"]].values.tolist() == [[f"{site.url}/moved", 302], [f"{site.url}/gone", 404]]
    pd.testing.assert_series_equal(computer.console().dtypes, console.dtypes)


def test_evaluate_returns_json_and_reports_what_a_script_throws(computer, show):
    show("<script>mine = {a: [1]}</script>")
    scripts = ["mine", "const x = 2; x * 2", "await Promise.resolve('é')", "Promise.resolve(null)", "undefined"]
    assert [computer.evaluate(script) for script in scripts] == [{"a": [1]}, 4, "é", None, None]
    with pytest.raises(aci.ActionFailed, match="ReferenceError: nope"):
        computer.evaluate("nope")


def test_a_cell_that_holds_only_an_icon_reads_as_what_the_icon_says(computer, show):
    page = show("""<table aria-label=Users><tr><th>Name<th>Staff<th>Note
        <tr><td>Ann<td><img alt=Yes width=9 height=9><td>
        <tr><td>Bo<td><svg width=9 height=9><title>No</title></svg><td><i title=Locked>&#8203;</i>
        <tr><td>Cy <img alt=Avatar><td><span aria-label=Maybe></span><td><img alt=Hidden hidden></table>""")
    rows = [["Ann", "Yes", ""], ["Bo", "No", "Locked"], ["Cy", "Maybe", ""]]
    assert computer.tables()[0].fillna("").to_numpy().tolist() == rows
    lines = computer.read(page.find("table", "Users")).splitlines()
    assert lines[1:] == ["\t".join(row).strip() for row in rows]
