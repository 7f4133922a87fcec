import pandas as pd

import aci_sdk as aci
from tests.support.gateway import Served


def test_rows_take_turns_on_a_gateway_with_little_room_and_fail_on_a_full_one(site, tmp_path):
    url = site.page("<form action=/find><input name=q aria-label=Item></form>")
    with Served(tmp_path / "gateway", "--max-computers", 2) as served:
        gateway = aci.Gateway(served.url, token=served.token)
        with gateway.computer() as computer:
            with computer.record("Find") as run:
                computer.type("kettle\n", into=computer.navigate(url).find("textbox"))
            workflow, rows = run.to_workflow({"item": "kettle"}), pd.DataFrame({"item": list("abcde")})
            options = {"computer": computer, "approve": lambda question: True, "progress": False}
            assert list(workflow.map(rows, **options).state) == ["completed"] * 5
            with gateway.computer():
                assert workflow.map(rows, **options).error.str.contains("limit of 2").tolist() == [True] * 5
    assert sorted(hit.path[8:] for hit in site.hits if hit.path.startswith("/find")) == [*"abcde", "kettle"]
