import pytest

import aci_sdk as aci
from tests.support.probes import eventually

PAGE = """<h1>Shop</h1><button id=count onclick="fetch('/counted')">Count</button>
<button id=pay onclick="fetch('/paid', {method: 'POST'})">Place order</button>"""


@pytest.fixture
def http(gateway):
    return gateway.http


def clicks(*selectors):
    return [{"method": "click", "selector": selector} for selector in selectors]


def approved(http, reply):
    assert (reply.status_code, reply.json()["error"]) == (403, "confirmation_required")
    id = reply.json()["approval_id"]
    http.post(f"/api/aci/handoff/{id}/approve").raise_for_status()
    return id


def test_a_batch_runs_once_when_its_own_body_is_sent_with_its_grant(http, site):
    body = {"steps": clicks("#count", "#pay", "#gone", "#count"), "pageUrl": site.page(PAGE), "mode": "batch"}

    def send(**more):
        return http.post("/api/aci/batch", json=body | more)

    def refusal(**more):
        reply = send(**more)
        assert (reply.status_code, reply.json()["error"]) == (403, "approval_denied")
        return reply.json()["reason"]

    held = send()
    receipt = f"/api/aci/batch/receipts/{held.json()['receipt_id']}"
    assert "pending" in refusal(approvalId=held.json()["approval_id"])
    id = approved(http, held)
    assert "mismatch" in refusal(approvalId=id, steps=clicks("#pay")) and "unknown" in refusal(approvalId="none")
    assert (http.get(receipt).json()["status"], site.hits) == ("dispatched", [])

    second = send(approvalId=id)
    assert (second.json()["confirmation_class"], second.json()["step_index"]) == ("irreversible", 1)
    assert "used" in refusal(approvalId=id) and site.count("/paid") == 0
    done = send(approvalId=approved(http, second)).raise_for_status().json()
    assert (done["enforcement"], done["grant_id"], done["receipt"]["halted_at"]) == ("one_grant", id, 2)
    assert [step["status"] for step in done["receipt"]["steps"]] == ["completed", "completed", "failed", "skipped"]
    assert http.get(receipt).json() == done["receipt"] and (site.count("/counted"), site.count("/paid")) == (1, 1)


def test_per_step_asks_for_each_risky_step_and_looking_asks_nothing(http, site):
    body = {"steps": clicks("#count", "#count"), "pageUrl": site.page(PAGE), "mode": "per_step", "stepApprovalIds": []}
    for done in range(2):
        held = http.post("/api/aci/batch", json=body)
        assert site.count("/counted") == done
        body["stepApprovalIds"].append(approved(http, held))
    assert http.post("/api/aci/batch", json=body).json()["enforcement"] == "per_step" and site.count("/counted") == 2
    body = {"steps": [{"method": "hover", "selector": "h1"}], "pageUrl": body["pageUrl"]}
    done = http.post("/api/aci/batch", json=body).json()
    assert (done["enforcement"], done["grant_id"], done["receipt"]["status"]) == ("auto", None, "completed")


def test_a_grant_and_a_receipt_are_their_callers_alone(gateway, http, site):
    body = {"steps": clicks("#count"), "pageUrl": site.page(PAGE)}
    held = http.post("/api/aci/batch", json=body).json()
    receipt = f"/api/aci/batch/receipts/{held['receipt_id']}"
    with gateway.client(gateway.agent_token()) as other:
        assert other.get(receipt).json()["error"] == "batch_receipt_not_found"
        assert "unknown" in other.post("/api/aci/batch", json=body | {"approvalId": held["approval_id"]}).text
    http.post(f"/api/aci/handoff/{held['approval_id']}/deny").raise_for_status()
    eventually(lambda: http.get(receipt).json()["status"] == "denied")
    assert not site.hits


def test_bad_bodies_get_the_published_400s(http):
    for path, body, expected in [
        ("batch", {"steps": clicks("a"), "mode": "all"}, {"error": "invalid mode"}),
        ("batch", {"steps": []}, {"error": "invalid batch descriptor"}),
        ("batch", {"steps": [{"method": "eval", "selector": "a"}]}, {"error": "invalid batch descriptor"}),
        ("code", {"language": "python", "code": "1"}, {"error": "code_refused", "class": "language_not_allowed"}),
        (
            "code",
            {"language": "playwright-js", "code": "page.goto('https://a.example')"},
            {"class": "undeclared_network_target"},
        ),
    ]:
        reply = http.post(f"/api/aci/{path}", json=body)
        assert reply.status_code == 400 and reply.json().items() >= expected.items()


def test_code_is_held_then_runs_until_it_is_refused(http, site):
    code = f"await page.goto('{site.page(PAGE)}'); await page.click('#count'); console.log(await page.textContent('h1')); fetch()"
    body = {"language": "playwright-js", "code": code, "declaredTargets": [site.host]}
    id = approved(http, http.post("/api/aci/code", json=body))
    done = http.post("/api/aci/code", json=body | {"approvalId": id}).raise_for_status().json()
    assert (done["result"]["stdout"], done["result"]["exit_status"], done["receipt"]["status"]) == (
        "Shop\n",
        13,
        "refused",
    )
    assert site.count("/counted") == 1 and len(done["result"]["screenshot_sha256"]) == 64


def test_a_remote_computer_runs_a_batch_and_code(gateway, site):
    with aci.Gateway(gateway.url, gateway.token).computer() as computer:
        run = computer.batch([("click", "#count")], url=site.page(PAGE), approve=lambda question: True).wait()
        assert run.receipt.status == "completed" and site.count("/counted") == 1
        code = "return await page.textContent('h1')"
        assert computer.run_code(code, sites=site.host, approve=lambda question: True).result() == "Shop"
