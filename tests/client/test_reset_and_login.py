import pytest

import aci_sdk as aci
from tests.support.probes import in_page, run_python


def test_reset_leaves_one_blank_tab_no_site_data_and_the_site_list_in_force(site, other_site):
    url = site.page(f"<a href='{other_site.url}'>Away</a>")
    with aci.Computer(allowed_sites=site.host) as computer:
        computer.navigate(url)
        in_page(computer, "document.cookie = 'a=1'; localStorage.a = 1; void open(location)")
        computer.reset()
        assert [tab.url for tab in computer.observe().tabs] == ["about:blank"]
        page = computer.navigate(url)
        assert in_page(computer, "[document.cookie, localStorage.length]") == ["", 0]
        with pytest.raises(aci.SiteNotAllowed):
            computer.click(page.find("link"))
        assert not other_site.hits
        computer.as_agent("Busy")
        with pytest.raises(aci.RunInProgress):
            computer.reset()


def test_reset_spares_a_profile_and_login_needs_a_person(site):
    with aci.Computer(profile="kept") as computer:
        with pytest.raises(aci.Unsupported, match="erase"):
            computer.reset()
        with pytest.raises(aci.Unsupported, match="headless=False"):
            computer.login(site.url)
    assert not site.hits


def test_the_sync_api_works_under_a_patched_loop_that_cannot_start_subprocesses(site):
    code = """
        import asyncio, sys, nest_asyncio2

        class Loop(asyncio.SelectorEventLoop):  # as in Jupyter on Windows
            async def subprocess_exec(self, *args, **options):
                raise NotImplementedError

        class Policy(asyncio.DefaultEventLoopPolicy):
            _loop_factory = Loop

        asyncio.set_event_loop_policy(Policy())
        import aci_sdk as aci

        async def cell():
            nest_asyncio2.apply()
            with aci.Computer() as computer:
                print(computer.navigate(sys.argv[1]).title)

        asyncio.run(cell())
    """
    assert run_python(code, site.page("<title>Reached</title>")) == "Reached"
