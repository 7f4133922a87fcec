import pytest
from typer.testing import CliRunner

import aci_sdk as aci
from aci_sdk.cli import app
from aci_sdk.conformance import browser
from aci_sdk.protocol import Capability
from tests.providers.test_published import MyProvider


class Liar(MyProvider):
    """It says that it typed, and does nothing."""

    def __init__(self):
        super().__init__()
        self.capabilities["capabilities"] = ["navigate", "observe.screenshot", "interact.keyboard"]

    async def execute(self, action):
        return await super().execute(action) if action.kind == "navigate" else []


def test_the_default_provider_does_all_that_it_advertises(computer):
    advertised = set(computer.capabilities.capabilities)
    table = aci.check_provider(lambda: computer)
    assert list(table.index) == list(Capability)
    assert set(table.index[table.result == "passed"]) == advertised, table.to_dict()


@pytest.mark.parametrize("viewport", [(1920, 1080), (375, 667)])
def test_the_kit_finds_its_marks_at_any_viewport(viewport, monkeypatch):
    with aci.Computer(viewport=viewport) as computer:
        browser.check("observe.screenshot", computer, 10)
        monkeypatch.setattr(aci.Observation, "find_all", lambda *_: [])  # as with no outline, which takes a point
        browser.check("interact.pointer", computer, 10)


def test_a_provider_that_only_says_it_typed_fails_that_row_and_the_command():
    ran = CliRunner().invoke(app, ["conformance", "tests.providers.test_conformance:Liar", "--patience", "2"])
    rows = {line.split()[0]: line.split(maxsplit=1)[1] for line in ran.output.splitlines()}
    assert ran.exit_code == 1
    assert (rows["navigate"], rows["observe.screenshot"], rows["tabs"]) == ("passed", "passed", "not advertised")
    assert rows["interact.keyboard"].startswith("failed")
    assert "'typed Größe 7' never happened" in rows["interact.keyboard"]


def test_what_makes_no_computer_is_refused():
    with pytest.raises(aci.InvalidInput, match="returns a Computer"):
        aci.check_provider(Liar)
    assert "Can't load nowhere:make" in str(CliRunner().invoke(app, ["conformance", "nowhere:make"]).exception)
