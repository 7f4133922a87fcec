import inspect
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import jedi
import pytest

import aci_sdk as aci
from aci_sdk import errors
from tests.support.probes import run_python


def test_importing_starts_nothing_and_loads_nothing_heavy(home):
    code = """
        import sys, threading, aci_sdk
        aci_sdk.Computer, aci_sdk.history, aci_sdk.demo, aci_sdk.protocol
        print(threading.active_count(), [m for m in ("pandas", "playwright", "anywidget", "PIL") if m in sys.modules])
    """
    assert run_python(code) == "1 []"
    assert not home.exists()


def test_every_error_is_public_and_an_aci_error():
    for name, error in vars(errors).items():
        if inspect.isclass(error) and issubclass(error, Exception) and error.__module__ == errors.__name__:
            assert issubclass(error, aci.AciError)
            assert name in aci.__all__
            assert name in errors.__doc__


def test_sync_classes_have_every_method_of_their_async_twin_with_its_signature_and_docstring():
    for sync, twin in [(aci.Computer, aci.AsyncComputer), (aci.SteppedAgent, aci.AsyncSteppedAgent)]:
        for name, method in inspect.getmembers(twin, inspect.iscoroutinefunction):
            if not name.startswith("_"):
                assert inspect.signature(getattr(sync, name)) == inspect.signature(method)
                assert getattr(sync, name).__doc__ == method.__doc__ is not None
    assert inspect.signature(aci.Computer) == inspect.signature(aci.AsyncComputer)


def test_a_type_checker_sees_the_sync_signatures(tmp_path):
    (tmp_path / "use.py").write_text(
        "import aci_sdk as aci\naci.Computer(viewport=3).navigate(5).titel\naci.Computer().replay('a.json', aks='risky')\n"
    )
    said = subprocess.run(
        [sys.executable, "-m", "mypy", tmp_path / "use.py"],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
    ).stdout
    assert 'Argument "viewport"' in said
    assert 'has incompatible type "int"; expected "str"' in said
    assert 'Unexpected keyword argument "aks"' in said
    assert '"Observation" has no attribute "titel"' in said


def test_the_engine_and_the_toolsets_load_only_once_a_browser_is_starting():
    late = ("aci_sdk.engine.local", "aci_sdk.model_tools.members", "aci_sdk.agents.adapter", "sqlite3")
    assert run_python(f"import sys, aci_sdk; aci_sdk.Computer; print(sys.modules.keys() & {late})") == "set()"


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("computer.observe().fi", "find"),
        ("computer.run('Buy').wa", "wait"),
        ("computer.as_agent('Buy').click('ref_1').fi", "find"),
        ("computer.replay('job.json').to_w", "to_workflow"),
    ],
)
def test_jupyter_completes_names_after_a_call(computer, typed, offered):
    assert offered in [name.name for name in jedi.Interpreter(typed, [{"computer": computer}]).complete()]


def test_the_signature_that_a_notebook_shows_spells_out_no_module():
    assert not re.search(r"aci_sdk|typing|collections|os\.", str(inspect.signature(aci.Computer)))


def test_no_package_has_an_import_cycle_or_many_more_than_twenty_modules():
    graph = grimp.build_graph("aci_sdk", cache_dir=None)
    for package in graph.find_children("aci_sdk"):
        inside = graph.find_descendants(package)
        TopologicalSorter({m: graph.find_modules_directly_imported_by(m) & inside for m in inside}).prepare()
    assert [package for package in graph.modules - {"aci_sdk"} if len(graph.find_children(package)) > 22] == []
