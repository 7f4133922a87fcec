import time
from contextlib import suppress

import psutil
import pytest

import aci_sdk as aci
from aci_sdk.plans.building import code_plan
from tests.support.probes import eventually

PAGE = """<title>Shop</title><input id=q oninput="out.textContent = value"><p id=out></p>
<button id=pay onclick="fetch('/paid', {method: 'POST'})">Place order</button>"""


def yes(question):
    return True


def sandboxes():
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):  # one that is ending may be gone, or have no command line
            found += [child for last in child.cmdline()[-1:] if last.endswith("child.py")]
    return found


@pytest.mark.parametrize(
    ("code", "refusal"),
    [
        ("", "payload_too_large"),
        ("é" * 40_000, "payload_too_large"),
        (f"process.exit('AKIA{'A' * 16}')", "credential_pattern"),
        (f"const key = 'sk-proj-{'a1' * 15}'", "credential_pattern"),
        ("require('child_process'); open('/etc/hosts')", "destructive_call"),
        ("fs.rmSync(path)", "destructive_call"),
        ("read('~/notes'); page.goto('https://other.example')", "host_path_access"),
        ("page.goto('https://shop.example.other.example/')", "undeclared_network_target"),
        ("page.goto('https://shop.example@other.example/')", "undeclared_network_target"),
        ("page.goto('https://www.shop.example/home/../var/')", None),
        ("page.click('a[href=\"/home\"] .task-list-item-with-a-very-long-name')", None),
        ("page.fill('#q', 'rm -rf in a subprocess'); page.fill('#site', 'https://mine.example')", None),
        ("// see https://docs.example on process.exit\nconst subprocessor = 1", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_screening_refuses_in_the_published_order_and_spares_honest_code(code, refusal):
    if refusal is None:
        assert code_plan(code, "playwright-js", None, "shop.example").code == code
        return
    for language, expected in [("playwright-js", refusal), ("python", "language_not_allowed")]:
        with pytest.raises(aci.CodeRefused) as refused:
            code_plan(code, language, None, "shop.example")
        assert refused.value.refusal == expected


def test_code_acts_under_one_grant_and_a_slow_yes_costs_it_no_time(computer, site):
    code = """await page.fill('#q', 'ket'); await page.locator('#q').type('tle');
try { await page.click('#gone') } catch (error) { console.log(error.message.slice(0, 15), {a: 1}) }
await page.click('#pay'); for (let i = 0; i < 10; i++) console.log('x'.repeat(1000));
return [await page.textContent('#out'), await page.title(), typeof require, process.env]"""
    asked = []

    def slowly(question):
        asked.append(question)
        if question.action_class == "irreversible":
            asked.append(sandboxes()[0].environ())
            time.sleep(3)
        return True

    run = computer.run_code(code, url=site.page(PAGE), approve=slowly, timeout=3)
    assert run.result() == ["kettle", "Shop", "undefined", {}]
    assert code in asked[0].summary and site.host in asked[0].summary
    assert asked[1].target == 'button "Place order"' and site.count("/paid") == 1
    assert asked[2].keys() <= {"RAYON_NUM_THREADS", "LC_CTYPE"}
    assert run.output.startswith('Nothing matches {"a":1}\n') and len(run.output) == 4096


@pytest.mark.parametrize(
    ("code", "options", "error", "words"),
    [
        ("await 0; for (;;);", {"timeout": 0.3}, aci.LimitReached, "timeout=0.3"),
        ("const a = []; for (;;) a.push(new Uint8Array(2 ** 20))", {}, aci.RunFailed, "memory"),
        ("for (;;) await page.textContent('#out')", {"max_actions": 3}, aci.LimitReached, "max_steps"),
        ("try { await page.goto('java' + 'script:1') } catch {}", {}, aci.SiteNotAllowed, "javascript:"),
        ("await page.goto('http:/' + '/OTHER')", {}, aci.SiteNotAllowed, "localhost"),
    ],
    ids=["time", "memory", "actions", "scheme", "site"],
)
def test_code_is_stopped_at_its_limits(computer, site, other_site, code, options, error, words):
    with pytest.raises(error, match=words):
        computer.run_code(code.replace("OTHER", other_site.host), url=site.page(PAGE), approve=yes, **options).result()
    assert not other_site.hits
    eventually(lambda: not sandboxes())


def test_code_reads_nothing_of_a_site_that_it_did_not_declare(computer, show):
    show(PAGE)
    with pytest.raises(aci.SiteNotAllowed):
        computer.run_code("return await page.title()", approve=yes).result()


def test_a_no_starts_nothing_and_a_stop_kills_the_sandbox(computer):
    assert computer.run_code("for (;;);", approve=lambda question: False).wait().receipt.status == "denied"
    assert not sandboxes()
    run = computer.run_code("console.log('in'); for (;;);", approve=yes)
    eventually(lambda: run.output)
    run.stop()
    eventually(lambda: not sandboxes())
