from playwright.sync_api import expect

import aci_sdk as aci

HOSTILE = "<img src=x onerror=alert(1)> $x$"


def test_scrubbing_selecting_and_labelling_a_frame_from_another_store(lab, show, computer, site, home):
    show("<button onclick=\"this.after('Pressed')\" style='position:fixed;left:50%;top:50%'>Go</button>")

    def agent(computer, goal):
        go = computer.observe().find("button")
        computer.log(HOSTILE)
        computer.click(go)
        for _ in range(28):
            computer.read()

    run = computer.run(HOSTILE, agent=agent, ask="irreversible").wait()
    start = f"""import aci_sdk as aci
history = aci.history({str(home)!r})
steps = history.steps().query("actor == 'agent'").merge(history.runs()[["run_id", "goal"]])
explorer = aci.explore(steps)
explorer"""
    compare = "aci.compare(*history.runs().run_id)"
    page = lab.open(lab.write(start, compare, "print(explorer.selection.step.tolist(), explorer.current.step)"))
    lab.command("notebook:run-all-cells")
    view = lab.output(0)
    expect(lab.output(2)).to_contain_text("[] 1")
    expect(lab.output(1)).to_contain_text(HOSTILE)
    expect(view.locator(".aci-x-row")).to_have_count(25)

    view.get_by_role("button", name="Next step").click()
    expect(view.locator(".aci-x-quote")).to_have_text(HOSTILE)
    expect(view.locator(".aci-x-added").last).to_contain_text("Pressed")
    stage, box = (view.locator(part).bounding_box() for part in (".aci-x-before img", ".aci-x-box"))
    assert abs(box["x"] - stage["x"] - stage["width"] / 2) < 2
    assert abs(box["y"] - stage["y"] - stage["height"] / 2) < 2

    for on, label in [("step", "oops"), ("step", "<b>slow</b>"), ("run", "good")]:
        view.get_by_label(f"Label this {on}").fill(label)
        page.keyboard.press("Enter")
    view.get_by_role("button", name="Remove oops").click()
    expect(view.locator(".aci-x-chip")).to_have_text(["<b>slow</b>×", "good×"])
    assert run.labels()[["step", "label"]].to_numpy(na_value=None).tolist() == [[2, "<b>slow</b>"], [None, "good"]]

    view.get_by_label("Select step 2", exact=True).click()
    view.get_by_label("Select step 4", exact=True).click(modifiers=["Shift"])
    expect(view).to_contain_text("3 selected")
    page.keyboard.press("ArrowDown")
    expect(view.locator("[aria-current]")).to_have_attribute("data-position", "2")
    slider = view.get_by_role("slider").bounding_box()
    view.get_by_role("slider").hover(position={"x": 5, "y": slider["height"] / 2})
    page.mouse.down()
    page.mouse.move(slider["x"] + slider["width"], slider["y"], steps=30)
    page.mouse.up()
    expect(view.locator("[aria-current]")).to_have_attribute("data-position", "29")
    view.get_by_label("Select step 30").click()
    page.locator(".jp-CodeCell .cm-content").nth(2).click()
    lab.command("notebook:run-cell")
    expect(lab.output(2)).to_contain_text("[2, 3, 4, 30] 30")
    assert len(aci.history().labels()) == 2
