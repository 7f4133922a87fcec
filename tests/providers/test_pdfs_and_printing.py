from contextlib import closing

import pytest

import aci_sdk as aci
from tests.support.guarded_sites import PasswordSite, either_browser  # noqa: F401
from tests.support.own_chrome import OwnChrome, full_browser
from tests.support.pdfs import pdf
from tests.support.probes import eventually

AS_PDF = {"Content-Type": "application/pdf"}
INVOICE, TEXT = pdf("Invoice 77", "Total 12.50"), "Invoice 77\n\nTotal 12.50"
OPENERS = """<h1>Orders</h1><a href=/a.pdf>Link</a> <a href=/a.pdf target=_blank>Tab</a>
<form method=post action=/a.pdf><button>Form</button></form>
<button onclick="made(url => location = url)">Blob</button> <button onclick="made(window.open)">Popup</button>
<script>const made = async (show) => show(URL.createObjectURL(await (await fetch('/a.pdf')).blob()))</script>"""
DIALOGS = """<input type=file aria-label=Plain onchange="document.title = files[0].name">
<button onclick="Object.assign(document.createElement('input'), {type: 'file', onchange() { document.title = this.files[0].name }}).click()">Styled</button>
<button onclick="print(); document.title = 'printed'">Print</button>
<button onclick="const w = window.open(); w.document.write('Receipt'); w.print(); w.close()">Popup</button>
<button onclick="document.body.appendChild(document.createElement('iframe')).contentWindow.print()">Frame</button>
<a href=/receipt>Receipt</a> <a href=/receipt target=_blank>Tab</a>"""


def said(page):
    return " ".join(page.notes)


@pytest.mark.usefixtures("either_browser")
def test_a_pdf_is_reported_and_read_however_it_was_opened():
    with PasswordSite("ann", "fig-tree") as site, aci.Computer(http_auth={site.url: site.login}) as computer:
        url = site.serve("/a.pdf", INVOICE, headers=AS_PDF | {"Cache-Control": "no-store"})
        assert "PDF" in said(computer.navigate(url + "#page=2"))
        assert computer.read() == TEXT
        for name in ("Link", "Form", "Blob", "Tab", "Popup"):
            page = computer.navigate(site.page(OPENERS))
            assert "Invoice" not in computer.read()
            assert "PDF" in said(computer.click(page.find(name=name))), name
            asked = site.count("/a.pdf")
            assert computer.read() == TEXT, name
            assert site.count("/a.pdf") == asked, name


@pytest.mark.usefixtures("either_browser")
def test_an_attached_or_framed_pdf_is_read_after_its_page(site):
    site.serve("/a.pdf", INVOICE, headers=AS_PDF)
    site.serve("/b.pdf", INVOICE, headers=AS_PDF | {"Content-Disposition": "attachment"})
    with aci.Computer() as computer:
        for link in ("href=/b.pdf", "href=/a.pdf download", "href=/a.pdf target=preview"):
            page = computer.navigate(site.page(f"<h1>Orders</h1><a {link}>Get</a><iframe name=preview></iframe>"))
            assert "PDF" in said(computer.click(page.find("link"))), link
            text = computer.read()
            assert text.startswith("Orders") and text.endswith(TEXT), link


@pytest.mark.usefixtures("either_browser")
def test_a_pdf_without_readable_text_is_an_error(site):
    with aci.Computer() as computer:
        for cause, data in {
            "password": pdf("a", password="b"),
            "no text": pdf(""),
            "can't be read": INVOICE[:99],
        }.items():
            computer.navigate(site.serve(f"/{len(site.routes)}.pdf", data, headers=AS_PDF))
            with pytest.raises(aci.ActionFailed, match=cause):
                computer.read()


def check_dialogs(computer, site, tmp_path):
    url = site.page(DIALOGS)
    site.page("<h1>Paid</h1><script>print(); document.title = 'after'</script>", "/receipt")
    for name in ("Plain", "Styled"):
        control = computer.navigate(url).find(name=name)
        assert "use upload" in said(computer.click(control)), name
        (tmp_path / name).touch()
        page = computer.upload(control, tmp_path / name)
        assert (page.title, page.notes) == (name, ())
    for name, title in {"Print": "printed", "Popup": "", "Frame": "", "Receipt": "after", "Tab": "after"}.items():
        page = computer.click(computer.navigate(url).find(name=name))
        assert "print dialog" in said(page), name
        assert page.title == title


@pytest.mark.usefixtures("either_browser")
def test_a_chooser_and_a_print_dialog_are_reported_and_block_nothing(site, tmp_path):
    with aci.Computer() as computer:
        check_dialogs(computer, site, tmp_path)


@pytest.mark.usefixtures("either_browser")
def test_dialogs_from_another_sites_frame_are_reported(site, other_site):
    with aci.Computer() as computer:
        page = computer.navigate(site.page(f"<iframe width=900 src={other_site.page(DIALOGS)}></iframe>"))
        assert "use upload" in said(computer.click(page.find(name="Styled")))
        assert "print dialog" in said(computer.click(page.find("button", "Print")))


@pytest.mark.skipif(not full_browser(), reason="needs a full Chromium")
def test_between_actions_the_dialogs_are_the_persons(site, tmp_path):
    with closing(OwnChrome(full_browser())) as chrome, aci.Computer(cdp_url=chrome.cdp_url) as computer:
        check_dialogs(computer, site, tmp_path)
        url = site.page(
            DIALOGS + "<script>onbeforeprint = (e) => navigator.sendBeacon(`/real/${e.isTrusted}`)</script>"
        )
        computer.navigate(url)
        [tab] = [tab for tab in chrome._http.get("/json/list").json() if tab["url"] == url]
        chrome.send(tab, "Runtime.evaluate", expression="document.querySelector('input').click()", userGesture=True)
        assert not computer.observe().notes
        chrome.evaluate(tab, "setTimeout(print)")
        assert eventually(lambda: site.count("/real/true"))
