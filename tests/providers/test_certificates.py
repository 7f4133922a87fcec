import pytest

import aci_sdk as aci
from tests.support.guarded_sites import Certificate, TlsSite, either_browser, proxy_to  # noqa: F401

HERE = "127.0.0.1"
# The tunnel looks names up itself, so this keeps a full browser's own requests on this machine.
LOCAL = {"allowed_sites": HERE, "strict_sites": True}


@pytest.fixture
def authority(tmp_path):
    return Certificate(tmp_path / "ca.pem")


@pytest.fixture
def secure(authority, tmp_path):
    with TlsSite(Certificate(tmp_path / "site.pem", HERE, authority)) as site:
        yield site


@pytest.mark.usefixtures("either_browser")
def test_only_what_the_authority_rightly_signed_is_trusted(authority, secure, site, tmp_path):
    faults = {
        "did not sign it": Certificate(tmp_path / "a.pem", HERE, Certificate(tmp_path / "other.pem")),
        "mismatch": Certificate(tmp_path / "b.pem", "elsewhere.test", authority),
        "has expired": Certificate(tmp_path / "c.pem", HERE, authority, days=-1),
    }
    secure.serve("/big", b"x" * 3_000_000)
    with aci.Computer(certificate=authority.path, **LOCAL) as computer:
        computer.navigate(secure.page("<h1>Intranet</h1>"))
        sent = "fetch('/big', {method: 'POST', body: 'y'.repeat(1e6)}).then(r => r.text()).then(t => t.length)"
        assert (computer.evaluate(sent), len(secure.hits[-1].body)) == (3_000_000, 1_000_000)
        assert computer.navigate(site.page("<title>Plain</title>")).title == "Plain"
        for said, certificate in faults.items():
            with TlsSite(certificate) as faulty:
                with pytest.raises(aci.ActionFailed, match=said):
                    computer.navigate(faulty.url)
                assert not faulty.hits


def test_trust_is_for_one_computer(authority, secure, tmp_path):
    own = Certificate(tmp_path / "own.pem", HERE)
    with TlsSite(own) as self_signed, aci.Computer(certificate=authority.path, profile="work", **LOCAL) as first:
        assert "ok" in first.navigate(secure.url).text
        with aci.Computer(certificate=own.with_key) as second, aci.Computer(certificate=authority.path) as third:
            assert "PRIVATE" not in second._twin._spec.certificate
            assert "ok" in second.navigate(self_signed.url).text
            assert "ok" in third.navigate(secure.url).text
            for computer, url in ((second, secure.url), (third, self_signed.url)):
                with pytest.raises(aci.ActionFailed, match="certificate="):
                    computer.navigate(url)


@pytest.mark.usefixtures("either_browser")
def test_an_untrusted_certificate_names_the_remedy(secure, site):
    start = site.page(f"<a href={secure.url}>Here</a> <a href={secure.url} target=_blank>Tab</a>")
    with aci.Computer() as computer:
        with pytest.raises(aci.ActionFailed, match="certificate='ca"):
            computer.navigate(secure.url)
        for name in ("Here", "Tab"):
            assert "certificate=" in " ".join(computer.click(computer.navigate(start).find("link", name)).notes)
        # What a page goes on to open is no fault of its own.
        page = computer.navigate(site.page(f"<iframe src={secure.url}></iframe><script>open('{secure.url}')</script>"))
        assert "certificate=" in " ".join(page.notes)
    assert not secure.hits


@pytest.mark.parametrize("scheme", ["socks5://", "http://ann:fig-tree@"])
def test_it_works_behind_a_proxy(authority, secure, scheme):
    with (
        proxy_to(secure, ("ann", "fig-tree")) as proxy,
        aci.Computer(certificate=authority.path, proxy=scheme + proxy.host) as computer,
    ):
        assert "ok" in computer.navigate(secure.url).text
        assert proxy.relayed
        if scheme != "socks5://":
            assert computer.navigate("http://shop.test").title == "From the proxy"


def test_a_server_that_is_down_is_not_blamed_on_the_tunnel(authority, tmp_path):
    with TlsSite(Certificate(tmp_path / "gone.pem", HERE, authority)) as gone:
        pass
    with (
        aci.Computer(certificate=authority.path) as computer,
        pytest.raises(aci.ActionFailed, match="can't be reached"),
    ):
        computer.navigate(gone.url)


def test_an_agent_token_may_set_the_site_options(gateway, authority, secure):
    options = {"locale": "de_de", "timezone": "asia/tokyo", "geolocation": (1, 2), "device": "Pixel 7"}
    there = aci.Gateway(gateway.url, gateway.agent_token())
    url = secure.page("<script>document.write(navigator.language, new Date(0).getHours(), screen.width)</script>")
    with there.computer(certificate=authority.path, http_auth={secure.url: ("a", "b")}, **options) as computer:
        run = computer.run("Look", agent=lambda me, goal: me.observe().url)
        run.wait()
        assert run.answer == "about:blank"
    with aci.Gateway(gateway.url, gateway.token).computer(certificate=authority.path, **options) as computer:
        assert "de-DE9412" in computer.navigate(url).text


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda pem: b"", "no certificate"),
        (lambda pem: pem.partition(b"-----BEGIN CERT")[0], "a private key and no certificate"),
        (lambda pem: pem[:-200] + pem[-100:], "damaged"),
        (lambda pem: b"\x30\x82\x01\xff", "DER"),
    ],
)
def test_a_bad_file_names_its_cause(authority, change, said):
    authority.path.write_bytes(change(authority.with_key.read_bytes()))
    with pytest.raises(aci.InvalidInput, match=said):
        aci.Computer(certificate=authority.path)


@pytest.mark.usefixtures("either_browser")
def test_an_agent_cannot_get_past_the_browsers_warning(secure, site):
    with aci.Computer() as computer:
        computer.click(computer.navigate(site.page(f"<a href={secure.url}>Here</a>")).find("link"))
        with (
            computer.as_agent("Get in", ask="irreversible") as me,
            pytest.raises(aci.ActionDenied, match="warning page"),
        ):
            me.type("thisisunsafe")
    assert not secure.hits
