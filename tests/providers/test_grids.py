import pytest

import aci_sdk as aci

pytestmark = pytest.mark.filterwarnings("error:.*is incomplete")


def read(computer):
    return [table.to_dict("list") for table in computer.tables(numbers=False)]


def rows_of(page):
    return [line.strip().removeprefix("- row: ") for line in page.text.splitlines() if "- row: " in line]


def row(top, *texts, role="cell", more=""):
    cells = "".join(f"<div role={role} style=width:80px>{text}</div>" for text in texts)
    return f'<div role=row {more} style="position:absolute;display:flex;height:20px;top:{top}px">{cells}</div>'


def pane(left, width, *rows, role="rowgroup"):
    return f'<div role={role} style="position:absolute;overflow:hidden;height:99px;left:{left}px;width:{width}px">{"".join(rows)}</div>'


def test_pinned_panes_are_joined_and_rows_come_in_the_drawn_order(computer, show):
    middle = pane(80, 80, row(0, "Qty", role="columnheader"), row(40, "2"), row(20, "1"))
    right = pane(160, 80, row(0, "Due", role="columnheader"), row(20, "May"), row(40, "June"))
    left = pane(0, 80, row(0, "Item", role="columnheader"), row(40, "Rice"), row(20, "Tea"))
    page = show(f"<div role=table style=height:99px>{middle}{right}{left}</div>")
    assert read(computer) == [{"Item": ["Tea", "Rice"], "Qty": ["1", "2"], "Due": ["May", "June"]}]
    assert rows_of(page) == ["Item | Qty | Due", "Tea | 1 | May", "Rice | 2 | June"]


def test_a_copy_of_the_first_column_that_lies_over_the_table_is_read_once(computer, show):
    main = pane(0, 160, row(0, "Item", "Qty", role="columnheader"), row(20, "Tea", "1"), role="table")
    copy = pane(0, 80, row(0, "Item", role="columnheader"), row(20, "Tea"), role="table")
    page = show(f"<div>{main}{copy}</div>")
    assert read(computer) == [{"Item": ["Tea"], "Qty": ["1"]}]
    assert rows_of(page) == ["Item | Qty", "Tea | 1"]


SPLIT = """<style>table { width: 200px; table-layout: fixed; border-spacing: 0 } td, th { padding: 0 }</style>
    <div style=overflow:hidden><table><thead><tr><th>Item<th>Qty</table></div>"""


def test_a_header_table_and_a_body_table_are_one(computer, show):
    page = show(f"""{SPLIT}<div style=overflow:auto><table>
        <tr aria-hidden=true><td><div style=height:0;overflow:hidden>Item</div><td><div style=height:0;overflow:hidden>Qty</div>
        <tr><td>Tea<td>1<tr><td>Rice<td>2</table></div>""")
    assert read(computer) == [{"Item": ["Tea", "Rice"], "Qty": ["1", "2"]}]
    assert (page.text.count("- table"), rows_of(page)) == (1, ["Item | Qty", "Tea | 1", "Rice | 2"])


@pytest.mark.parametrize(("row", "cell"), [("", ""), ("role=row", "role=gridcell")])
def test_rows_in_no_table_are_known_by_lining_up_with_a_header(computer, show, row, cell):
    line = f"<div {row} style=display:flex>{f'<div {cell} style=width:100px>{{}}</div>' * 2}</div>".format
    show(f"{SPLIT}<div><div>{line('Tea', 1)}{line('Rice', 2)}</div></div>")
    assert read(computer) == [{"Item": ["Tea", "Rice"], "Qty": ["1", "2"]}]


def test_tables_that_only_touch_stay_apart(computer, show):
    table = "<table><tr><th>{}<tr><td>{}</table>".format
    show(f"<div style=display:flex>{table('a', 1)}{table('b', 2)}</div>{table('c', 3)}{table('d', table('e', 5))}")
    assert [list(table) for table in read(computer)] == [["a"], ["b"], ["c"], ["d"], ["e"]]


def test_sort_signs_and_menus_are_not_part_of_a_name(computer, show):
    show("""<table><tr><th aria-sort=ascending>Item ▲<th>Qty <span aria-hidden=true>sort 1</span>
        <th>Due <button aria-haspopup=menu>More</button><th><button aria-haspopup=menu>Owner</button><th>Error ↓
        <tr><td>a<td>b<td>c<td>d<td>e</table>""")
    assert list(read(computer)[0]) == ["Item", "Qty", "Due", "Owner", "Error ↓"]


def test_a_grids_cell_gives_only_what_shows(computer, show):
    unseen = "<span style=position:absolute;width:1px;height:1px;overflow:hidden>colour red</span>"
    show(f"<div role=table style=height:50px>{row(0, 'Run', role='columnheader')}{row(20, unseen + 'first')}</div>")
    assert read(computer) == [{"Run": ["first"]}]


def test_a_canvas_shows_its_table_in_the_outline(computer, show):
    page = show("<canvas><table role=grid><tr><th>Item<th>Qty<tr><td>Tea<td>1</table></canvas>")
    assert read(computer) == [{"Item": ["Tea"], "Qty": ["1"]}]
    assert rows_of(page) == ["Item | Qty", "Tea | 1"]


def test_what_can_be_operated_in_a_joined_row_has_a_ref(computer, show):
    button = "<button onclick=\"document.title='{0}'\">Drop</button>".format
    names = pane(0, 80, row(30, "Rice", role="gridcell"), row(0, "Tea", role="gridcell"))
    buttons = pane(80, 80, row(0, button("Tea"), role="gridcell"), row(30, button("Rice"), role="gridcell"))
    page = show(f"<div role=grid style=height:99px>{names}{buttons}</div>")
    assert [ref.name for ref in page.refs if ref.role != "grid"] == ["Tea", "Drop", "Rice", "Drop"]
    assert computer.click(page.refs[-1].ref).title == "Rice"


def test_a_box_around_the_rows_is_not_listed_as_a_control(show):
    rows = row(0, "Tea", role="gridcell") + row(200, "Rice", role="gridcell")
    page = show(f"<div role=grid><div onclick=0 style=position:relative;height:50px;overflow:auto>{rows}</div></div>")
    assert [(ref.role, ref.name) for ref in page.refs] == [("grid", ""), ("gridcell", "Tea"), ("scrollable", "")]


def test_a_table_whose_next_rows_do_not_come_in_time_is_incomplete(site):
    more = site.serve("/more", delay=60)
    with aci.Computer(settle=0.5) as computer:
        rows = "<tr><td>1" * 30
        computer.navigate(
            site.page(f"<div style=height:100px;overflow:auto onscroll=\"fetch('{more}')\"><table>{rows}</table></div>")
        )
        with pytest.warns(UserWarning, match="did not load"):
            assert not computer.tables()[0].attrs["complete"]
