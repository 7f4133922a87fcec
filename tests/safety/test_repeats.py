"""One yes sends a write once, however the browser is brought to send it again."""

from contextlib import suppress

import pytest

import aci_sdk as aci
from tests.support.interfaces import SPOT, Approver, button, form, link
from tests.support.probes import eventually

PAY = form("/pay").replace(">Go<", ">Pay now<")
WORKER = "onactivate = e => e.waitUntil(clients.claim()); onfetch = e => e.respondWith(fetch(e.request))"
REPEATS = {
    "reload": lambda me: me.navigate("reload"),
    "back and forward": lambda me: (me.navigate("back"), me.navigate("forward")),
    "script": lambda me: me.click(SPOT),
}


def no_repeats(question):
    return question.action != "request"


@pytest.mark.parametrize("ask", ["risky", "irreversible"])
def test_a_payment_is_sent_again_only_after_another_yes(site, ask):
    site.page(button("location.reload()"), "/pay", headers={"Cache-Control": "no-store"})
    with aci.Computer(allowed_sites=site.host, ask=ask) as computer:
        for name, repeat in REPEATS.items():
            site.hits.clear()
            computer.navigate(site.page(PAY))
            with computer.as_agent("Pay", approve=no_repeats) as me:
                me.click(SPOT)
                with pytest.raises(aci.ActionDenied, match="POST"):
                    repeat(me)
            assert site.count("/pay") == 1, name
        with computer.as_agent("Again", approve=(approve := Approver(True))) as me:
            me.navigate("reload")
    [question] = approve.questions
    assert (question.action_class, question.endpoint, site.count("/pay")) == ("irreversible", None, 2)
    assert 'It repeats: Click button "Pay now"' in question.side_effect


def test_keys_and_the_same_address_do_not_send_the_form_again(computer, show, site):
    show(PAY)
    with computer.as_agent("Pay", approve=no_repeats) as me:
        url = me.click(SPOT).url
        for keys in ("F5", "Control+r", "Alt+ArrowLeft", "Alt+ArrowRight"):
            with suppress(aci.ActionDenied):
                me.press(keys)
        with suppress(aci.ActionDenied):
            me.navigate(url)
    assert [hit.method for hit in site.hits].count("POST") == 1


def test_an_address_that_acts_asks_again_and_a_receipt_does_not(computer, show, site):
    site.serve("/pay", status=303, headers={"Location": site.page("Paid")})
    show(link(site.page(link(site.page(PAY)), "/item/7")).replace(">Go<", ">Delete<"))
    with computer.as_agent("Tidy", ask="irreversible", approve=no_repeats) as me:
        me.click(SPOT)
        for address in ("reload", f"{site.url}/item/7"):
            with pytest.raises(aci.ActionDenied):
                me.navigate(address)
        me.click(SPOT), me.click(SPOT)
        assert "Paid" in me.navigate("reload").text
    assert (site.count("/item/7"), site.count("/pay")) == (1, 1)


@pytest.mark.parametrize(
    ("finish", "move"),
    [("fetch('/charge', {method: 'POST'})", "reload"), ("setTimeout(() => document.forms[0].submit(), 50)", "back")],
)
def test_a_page_that_finishes_a_payment_as_it_loads_asks_before_it_loads_again(computer, show, site, finish, move):
    html = form("/charge") + f"<script>onload = () => {{ n.value = Math.random(); {finish} }}</script>"
    last = site.page(html.replace("name=n", "name=n id=n"), headers={"Cache-Control": "no-store"})
    site.serve("/pay", status=303, headers={"Location": last})
    show(PAY)
    with computer.as_agent("Pay", approve=no_repeats) as me:
        me.click(SPOT)
        with pytest.raises(aci.ActionDenied):
            me.navigate(move)
    assert site.count("/charge") == 1


def test_a_form_that_did_not_ask_is_sent_again_unasked_but_not_the_persons_payment(computer, show, site):
    for html, sent in ((form("/search"), 2), (PAY, 1)):
        site.hits.clear()
        show(html)
        computer.click(SPOT)
        with computer.as_agent("Look", ask="irreversible", approve=no_repeats) as me, suppress(aci.ActionDenied):
            me.navigate("reload")
        assert [hit.method for hit in site.hits].count("POST") == sent


def test_a_page_that_reloads_itself_after_the_run_does_not_pay_again(computer, show, site, socket):
    site.page(f"<script>new WebSocket('{socket.url}').onmessage = () => location.reload()</script>", "/pay")
    show(PAY)
    computer.run("Pay", agent=lambda me, _: me.click(SPOT).url, approve=no_repeats).result()
    socket.push("reload")
    eventually(lambda: any("after the run had ended" in note for note in computer.observe().notes))
    assert site.count("/pay") == 1


@pytest.mark.parametrize("ask", ["risky", "writes"])
def test_a_service_worker_hides_no_form(computer, site, ask):
    site.serve("/worker.js", WORKER, headers={"Content-Type": "text/javascript"})
    site.page("Saved", "/save")
    register = "navigator.serviceWorker.register('/worker.js'); navigator.serviceWorker.oncontrollerchange"
    computer.navigate(site.page(form("/save") + f"<script>{register} = () => document.body.append('Ready')</script>"))
    computer.wait(text="Ready")
    with computer.as_agent(
        "Save", ask=ask, approve=lambda question: not site.count("/save") or no_repeats(question)
    ) as me:
        assert me.click(SPOT).url.endswith("/save")
        with pytest.raises(aci.ActionDenied, match="POST"):
            me.navigate("reload")
    assert site.count("/save") == 1
