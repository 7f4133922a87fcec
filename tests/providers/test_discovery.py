import io
import os
import zipfile

import pytest

import aci_sdk as aci
from aci_sdk.providers.playwright import discovery
from tests.support.probes import run_python


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A machine whose only programs are those that the test adds."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "downloads"))
    monkeypatch.setattr(discovery, "_MAC_APPS", ())
    monkeypatch.delenv("ACI_BROWSER", raising=False)

    def add(name, script="exit 0"):
        program = tmp_path / "bin" / name
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        return str(program)

    return add


def test_the_setting_comes_first_then_a_shell_then_chrome_chromium_and_edge(bare, monkeypatch):
    assert discovery.find_browser() is None
    for name in ("microsoft-edge", "chromium", "google-chrome", "chromium-headless-shell"):
        assert bare(name) == discovery.find_browser()
    assert discovery.find_browser(headless=False).endswith("google-chrome")
    monkeypatch.setenv("ACI_BROWSER", bare("mine"))
    assert discovery.find_browser().endswith("mine")


def test_a_wrong_setting_is_named_and_not_passed_over(monkeypatch):
    monkeypatch.setenv("ACI_BROWSER", "/no/such/browser")
    with pytest.raises(aci.SetupError, match="ACI_BROWSER is '/no/such/browser'"):
        aci.Computer()


def test_with_no_browser_playwright_downloads_one_and_shows_its_progress(bare, site, monkeypatch, capsys):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for folder in ("chrome-headless-shell-linux64", "chrome-headless-shell-linux-arm64", "chrome-linux"):
            for name in ("chrome-headless-shell", "headless_shell"):
                entry = zipfile.ZipInfo(f"{folder}/{name}")
                entry.external_attr = 0o100755 << 16
                files.writestr(entry, "#!/bin/sh\n")
        for name in ("ffmpeg-linux", "ffmpeg-mac"):
            files.writestr(name, "")
    site.default = (archive.getvalue(), 200, {}, 0)
    monkeypatch.setenv("PLAYWRIGHT_DOWNLOAD_HOST", site.url)
    monkeypatch.setenv("PLAYWRIGHT_SKIP_VALIDATE_HOST_REQUIREMENTS", "1")
    assert "chromium_headless_shell" in discovery.get_browser()
    assert "100%" in capsys.readouterr().err


def test_when_the_download_fails_the_error_has_the_exact_command(bare, site, monkeypatch):
    bare("apt-get")
    site.default = (b"", 403, {}, 0)
    monkeypatch.setenv("PLAYWRIGHT_DOWNLOAD_HOST", site.url)
    with pytest.raises(aci.SetupError, match=r"apt-get install -y chromium\n.*playwright install"):
        aci.Computer()
    assert site.hits


def test_a_browser_that_will_not_start_is_reported_in_its_own_words(bare, monkeypatch):
    monkeypatch.setenv("ACI_BROWSER", bare("broken", "echo 'libnss3.so: cannot open shared object file' >&2; exit 127"))
    with pytest.raises(aci.SetupError, match=r"(?s)libnss3.so.*install-deps"):
        aci.Computer()


def test_the_sandbox_is_tried_first_and_dropped_with_a_warning_only_where_it_cannot_work(tmp_path):
    wrapper = tmp_path / "browser"
    wrapper.write_text(f"""#!/bin/sh
        case "$*" in *--no-sandbox*) echo off >> {tmp_path}/tries; exec {discovery.find_browser()} "$@";; esac
        echo on >> {tmp_path}/tries; echo 'No usable sandbox!' >&2; exit 1""")
    wrapper.chmod(0o755)
    code = """
        import os, warnings, aci_sdk as aci
        os.geteuid = lambda: 1000
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always", UserWarning)
            print(aci.Computer().observe().url, said[0].message)
    """
    assert "about:blank This system does not allow" in run_python(code, env=os.environ | {"ACI_BROWSER": str(wrapper)})
    assert (tmp_path / "tries").read_text().split() == ["on", "off"]
