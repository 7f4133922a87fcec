import pytest
from playwright.sync_api import expect

WIDGET, ORDERS, STEPS, HISTORY = 2, 4, 5, 6
START = """import aci_sdk as aci
shop, computer = aci.demo.shop(), aci.Computer()
page = computer.navigate(shop.url)"""
RUN = 'run = computer.run("Buy a mug", agent=aci.demo.shopper, ask="irreversible")'


@pytest.mark.parametrize(("button", "orders", "state"), [("Approve", "Kettle", "Completed"), ("Deny", "[]", "Failed")])
def test_the_quickstart_under_run_all_waits_for_the_button(lab, tmp_path, button, orders, state):
    page = lab.open("01-quickstart.ipynb")
    lab.command("notebook:clear-all-cell-outputs")
    lab.command("notebook:run-all-cells")
    widget = lab.output(WIDGET)
    expect(widget).to_contain_text('Click button "Place order"')
    expect(lab.output(ORDERS)).to_be_empty()
    widget.get_by_role("button", name=button).hover()
    page.screenshot(path=tmp_path / "asking.png")
    widget.get_by_role("button", name=button).click()
    expect(lab.output(ORDERS)).to_contain_text(orders)
    expect(widget.locator(".aci-state")).to_have_text(state)
    expect(lab.output(STEPS)).to_contain_text("approved" if button == "Approve" else "denied")
    expect(lab.output(HISTORY)).to_contain_text(state.lower())
    page.screenshot(path=tmp_path / "ended.png")


def test_a_wait_shows_a_run_that_is_not_on_screen_and_await_hears_the_click(lab):
    lab.open(lab.write(START, f"{RUN}\nawait run\nprint('orders:', len(shop.orders))"))
    lab.command("notebook:run-all-cells")
    lab.output(1).get_by_role("button", name="Approve").click()
    expect(lab.output(1)).to_contain_text("orders: 1")


def test_an_interrupt_stops_the_run_and_leaves_the_browser_and_a_stepped_agent_working(lab):
    stepped = "me = computer.as_agent('By hand')\nme.click(me.observe().find('button', 'Place order'))\nprint(run.state, len(shop.orders))"
    lab.open(lab.write(START, f"{RUN}\nrun.wait()", stepped))
    lab.command("notebook:run-all-cells")
    expect(lab.output(1).get_by_role("button", name="Approve")).to_be_visible()
    lab.command("notebook:interrupt-kernel")
    expect(lab.output(1)).to_contain_text("KeyboardInterrupt")
    lab.page.locator(".jp-CodeCell .cm-content").nth(2).click()
    lab.command("notebook:run-cell")
    lab.output(2).get_by_role("button", name="Approve").click()
    expect(lab.output(2)).to_contain_text("cancelled 1")


def test_a_computer_shows_its_live_screen_while_a_cell_blocks(lab, site):
    url = site.page(
        "<body style='background:#00f'><script>setInterval(async () => document.body.style.background = await (await fetch('/colour')).text(), 100)</script>"
    )
    site.serve("/colour", "#00f")
    lab.open(
        lab.write(
            f"import aci_sdk as aci\ncomputer = aci.Computer()\ncomputer.navigate({url!r})\ncomputer",
            "computer.wait(100)",
        )
    )
    lab.command("notebook:run-all-cells")
    shows = "i => document.querySelector('.aci-screen')?.getContext('2d').getImageData(99, 99, 1, 1).data[i] > 200"
    lab.page.wait_for_function(shows, arg=2)
    site.serve("/colour", "#f00")
    lab.page.wait_for_function(shows, arg=0)
    expect(lab.output(0)).to_contain_text(url)
