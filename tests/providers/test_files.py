import pytest

import aci_sdk as aci
from tests.support.probes import in_page

CSV = {"Content-Type": "text/csv", "Content-Disposition": 'attachment; filename="sales.csv"'}
BLOB = "Object.assign(document.createElement('a'), {href: window.URL.createObjectURL(new Blob(['a,b'])), download: 'sales.csv'}).click()"


@pytest.mark.parametrize(
    "control",
    [
        "<a href=/attached>Get</a>",
        "<a href=/attached target=_blank>Get</a>",
        "<a href=/plain download=sales.csv>Get</a>",
        "<form method=post action=/attached><button>Get</button></form>",
        f'<button onclick="{BLOB}">Get</button>',
    ],
)
def test_a_click_that_sends_a_file_names_it_and_stays_on_the_page(computer, show, site, control):
    site.serve("/attached", "a,b", headers=CSV, delay=0.2)
    site.serve("/plain", "a,b", headers={"Content-Type": "text/csv"}, delay=0.2)
    before = show(control)
    with computer.as_agent("Get it", ask="irreversible") as me:
        after = me.click(before.find(name="Get"))
    [path] = me.run.downloads
    assert (path.name, path.read_text(), after.url) == ("sales.csv", "a,b", before.url)
    assert str(path) in after.notes[-1]
    assert me.run.trajectory.receipts[0].evidence[-1].kind == "download"


def test_a_download_stays_in_its_folder_and_replaces_nothing(site, tmp_path):
    (tmp_path / "sales.csv").write_text("mine")
    site.serve("/sneaky", "x", headers={"Content-Disposition": 'attachment; filename="../../.bashrc"'})
    with aci.Computer(downloads=tmp_path) as computer:
        assert computer.download(url=site.serve("/attached", "a,b", headers=CSV)) == tmp_path / "sales (1).csv"
        page = computer.navigate(site.page("<a href=/sneaky>Get</a><button>Nothing</button>"))
        sneaky = computer.download(page.find("link"))
        assert (sneaky.parent, sneaky.name.startswith(".")) == (tmp_path, False)
        assert computer.download(url=site.page("shown, not attached")).read_text().endswith("shown, not attached")
        with pytest.raises(aci.ActionFailed, match="No download began"):
            computer.download(page.find("button"), seconds=0.1)
    assert (tmp_path / "sales.csv").read_text() == "mine"


@pytest.mark.parametrize(
    "control",
    [
        "<input id=f type=file aria-label=Add>",
        "<label>Add<input id=f type=file hidden></label>",
        "<input id=f type=file hidden><button onclick='f.click()'>Add</button>",
    ],
)
def test_an_upload_reaches_the_page(computer, show, tmp_path, control):
    (tmp_path / "é.txt").write_text("hello")
    page = show(control + "<script>f.onchange = () => window.text = f.files[0].text()</script>")
    computer.upload(page.find(name="Add"), tmp_path / "é.txt")
    assert in_page(computer, "text") == "hello"
    with pytest.raises(aci.ActionFailed, match="only one file"):
        computer.upload(page.find(name="Add"), [tmp_path / "é.txt"] * 2)
    with pytest.raises(aci.InvalidInput, match="no file"):
        computer.upload(page.find(name="Add"), tmp_path / "missing")


def test_an_agent_uploads_only_from_named_folders_and_is_asked(site, tmp_path):
    shared, asked = tmp_path / "shared", []
    shared.mkdir()
    for path in (shared / "ok", tmp_path / "private", tmp_path / "shared-not"):
        path.write_text("x")
    (shared / "link").symlink_to(tmp_path / "private")
    with aci.Computer(uploads=shared) as computer:
        field = computer.navigate(site.page("<input id=f type=file>")).find("button")
        me = computer.as_agent("Upload", ask="irreversible", approve=lambda q: asked.append(q.summary) or True)
        for path in (tmp_path / "private", shared / "link", shared / "../private", tmp_path / "shared-not"):
            with pytest.raises(aci.ActionDenied, match="only from the folders"):
                me.upload(field, path)
        assert in_page(computer, "f.files.length") == 0
        me.upload(field, shared / "ok")
        assert (in_page(computer, "f.files[0].name"), len(asked)) == ("ok", 1)
