import inspect
import subprocess
import sys
from pathlib import Path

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
    (tmp_path / "use.py").write_text("import aci_sdk as aci\naci.Computer(viewport=3).navigate(5).titel\n")
    said = subprocess.run(
        [sys.executable, "-m", "mypy", tmp_path / "use.py"],
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
    ).stdout
    assert 'Argument "viewport"' in said
    assert 'has incompatible type "int"; expected "str"' in said
    assert '"Observation" has no attribute "titel"' in said


def test_the_engine_and_the_toolsets_load_only_once_a_browser_is_starting():
    late = ("aci_sdk.engine.local", "aci_sdk.model_tools.members", "aci_sdk.agents.adapter", "sqlite3")
    assert run_python(f"import sys, aci_sdk; aci_sdk.Computer; print(sys.modules.keys() & {late})") == "set()"
