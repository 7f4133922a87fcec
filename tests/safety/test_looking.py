import pytest

import aci_sdk as aci
from aci_sdk.backend import WebRequest
from aci_sdk.safety.writes import is_telemetry


def test_a_run_sees_nothing_of_a_tab_left_open_outside_its_sites(computer, site, other_site):
    computer.navigate(
        other_site.page("<title>Payslip</title><body style='background:#000'><h1>Salary</h1>", "/private")
    )
    me = computer.as_agent("Look", allowed_sites=site.host)
    page = me.observe()
    assert (page.refs, page.image.getpixel((9, 9)), me.screenshot().getpixel((9, 9))) == ((), (255,) * 3, (255,) * 3)
    for read in (me.read, me.tables, me.network):
        with pytest.raises(aci.SiteNotAllowed):
            read()
    seen = page.model_dump_json() + me.open_tab(site.page("<h1>Mine</h1>")).model_dump_json()
    assert [word for word in ("Payslip", "Salary", "/private", "Mine") if word in seen] == ["Mine"]


def test_a_search_cannot_test_guesses_at_a_secret_on_the_page(site):
    with aci.Computer(secrets={"key": aci.Secret("zq81-xv77", sites=site.host)}) as computer:
        computer.navigate(site.page("<p>Your token is zq81-xv77</p>"))
        assert "{{key}}" in computer.observe(query="token").text
        assert "Nothing on the page matches" in computer.observe(query="zq8").text


@pytest.mark.parametrize(
    ("path", "dropped"), [("/g/collect", True), ("/api/collect-payment", False), ("/add-track", False)]
)
def test_only_a_whole_word_in_the_path_marks_a_write_as_analytics(path, dropped):
    assert is_telemetry(WebRequest("POST", f"https://a.example{path}", "fetch"), "https://a.example/") == dropped


def test_a_credential_in_an_address_reaches_the_site_and_not_the_store(computer, site, home):
    token, url = "a1b2c3d4e5f6a7b8c9d0", site.page("<h1>bitcoin</h1>")
    with computer.record("Open") as run:
        computer.navigate(f"{url}?token={token}")
    computer.navigate(url.replace("//", "//me:swordfish@"))
    assert "bitcoin" in computer.navigate(f"{url}?token=bitcoin").text
    assert site.hits[0].path.endswith(token)
    stored = b"".join(path.read_bytes() for path in home.glob("journal.sqlite*"))
    assert (token.encode() in stored, b"swordfish" in stored, b"token=bitcoin" in stored) == (False, False, True)
    with pytest.raises(aci.Unsupported, match="held a credential"):
        run.to_workflow()
