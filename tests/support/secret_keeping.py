import pytest

import aci_sdk as aci
from tests.support.probes import eventually

_VALUE = "plum-orchard-7741"
_FORM = """<input aria-label=Key oninput="echo.textContent = value; fetch('/got/' + value)"><p id=echo></p>"""


def check_secrets(make, site, other_site):
    """`make(secrets=)` gives a computer that types a secret on its own site alone, and never shows it."""
    with make(secrets={"key": aci.Secret(_VALUE, site.host)}) as computer:
        field = computer.navigate(other_site.page(_FORM)).find("textbox")
        with pytest.raises(aci.ActionDenied):
            computer.type("{{key}}", into=field)
        computer.type("{{key}}", into=computer.navigate(site.page(_FORM)).find("textbox"))
        assert eventually(lambda: site.count(f"/got/{_VALUE}"))
        assert other_site.count(f"/got/{_VALUE}") == 0
        seen = computer.observe().text + computer.observe("dom").text + computer.read() + computer.network().to_csv()
        assert "{{key}}" in seen
        assert _VALUE not in seen
