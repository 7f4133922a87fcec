import gc

import pytest

import aci_sdk as aci
from aci_sdk.engine import local
from tests.support.memory import MemoryProvider
from tests.support.probes import eventually, run_python


@pytest.fixture
def closed(monkeypatch):
    """Computers have no browser, and this lists the providers that were closed."""
    providers = []

    async def close(provider):
        providers.append(provider)

    monkeypatch.setattr(local, "open_provider", MemoryProvider.open)
    monkeypatch.setattr(MemoryProvider, "close", close)
    return providers


def collected(look):
    return eventually(lambda: gc.collect() >= 0 and look(), 5)


def test_a_failed_run_keeps_its_error_but_not_its_computer(closed):
    def agent(computer, goal):
        raise KeyError("lost")

    run = aci.Computer().run("Fail", agent).wait()
    assert len(collected(lambda: closed)) == 1
    with pytest.raises(KeyError, match="lost"):
        run.result()


def test_a_computer_whose_profile_was_taken_over_is_no_longer_listed(closed):
    with aci.Computer(profile="work") as old, aci.Computer(profile="play") as other:
        with aci.Computer(profile="work") as new:
            assert {old, other, new} & set(aci.computers()) == {other, new}
        assert (repr(old), len(closed)) == ("<Computer: closed>", 2)


def test_closing_a_view_that_was_never_shown_prints_nothing():
    code = """
        import aci_sdk as aci
        from aci_sdk.engine import local
        from tests.support.memory import MemoryProvider

        local.open_provider = MemoryProvider.open
        with aci.Computer() as computer:
            print("[", end="")
            computer.widget().close()
            print("]")
    """
    assert run_python(code) == "[]"
