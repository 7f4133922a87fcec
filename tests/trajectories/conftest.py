from types import SimpleNamespace

import pytest

import aci_sdk as aci
from tests.support.sites import Site

SECRET = "correct-horse-42"
MARKUP = "<img src=x onerror=alert(1)>"
PAGE = """<title>Form</title><body style="margin:0;background:#fff">
<input aria-label="Code" oninput="echo.textContent = this.value"><p id=echo></p>
<p>&lt;img src=x onerror=alert(1)&gt; Grüße</p>
<button style="position:absolute;left:400px;top:200px;width:100px;height:40px">Next</button>
<button style="position:absolute;left:100px;top:300px">Delete account</button>"""


def clerk(computer, goal):
    page = computer.observe()
    computer.log("=1+1", input_tokens=100, output_tokens=7, cost_usd=0.25)
    computer.type("{{code}}", into=page.find("textbox"))
    computer.click(page.find("button", "Next"))
    computer.drag((10, 150), (60, 150))
    computer.log(f"{MARKUP} {SECRET}")
    with pytest.raises(aci.ActionDenied):
        computer.click(page.find("button", "Delete account"))
    return {"said": f"{MARKUP} Grüße {SECRET}"}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A function's run, a model's, and one that failed, in a store of their own."""
    home = tmp_path_factory.mktemp("made")
    model = aci.ScriptedModel([lambda page: ("click", {"ref": page.find("button", "Next")}), "Pressed it"])
    with Site("127.0.0.1") as site:
        url = site.page(PAGE)
        with aci.Computer(home=home, viewport=(640, 400), secrets={"code": aci.Secret(SECRET, url.split("/")[2])}) as c:
            c.navigate(url)
            options = {"ask": "irreversible", "approve": lambda question: aci.Decision(False, MARKUP)}
            function = c.run(f"</title>{MARKUP} {SECRET}", agent=clerk, **options).wait()
            modelled = c.run("Press Next", model=model, **options).wait()
            failed = c.run("Fail", agent=lambda me, goal: (me.press("Tab"), 1 / 0), **options).wait()
    assert (function.state, modelled.state, failed.state) == ("completed", "completed", "failed"), function.error
    function.label("careless", step=5, note="It tried to delete")
    function.label("reviewed")
    return SimpleNamespace(home=home, function=function, model=modelled, failed=failed, secret=SECRET, markup=MARKUP)
