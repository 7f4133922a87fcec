import re
from pathlib import Path

import pytest

import aci_sdk as aci
from tests.support.probes import run_python

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
AS_A_CELL = """
    import ast, asyncio, sys
    names = {"__name__": "__main__"}
    for example in sys.argv[1:]:
        if awaiting := eval(compile(example, "example", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names):
            asyncio.run(awaiting)
    print("all ran")
"""


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", filter(examples, PAGES), ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, tmp_path):
    assert run_python(AS_A_CELL, *examples(page), cwd=tmp_path).endswith("all ran")


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), (page.name, link)


@pytest.mark.parametrize("name", ["runs", "steps", "approvals", "audit", "events"])
def test_the_documented_columns_are_the_real_ones(name):
    assert f"`{' '.join(getattr(aci.history(), name)().columns)}`" in (ROOT / "docs/history.md").read_text()


def test_the_api_reference_is_current():
    printed = run_python("import runpy; runpy.run_path('scripts/api_reference.py', run_name='__main__')", cwd=ROOT)
    assert printed == (ROOT / "docs/api.md").read_text().strip(), "run scripts/api_reference.py > docs/api.md"
