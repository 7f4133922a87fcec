"""One engine for each store in this process, each closed when the process exits."""

import atexit
import os
import threading
from contextlib import suppress
from pathlib import Path
from weakref import WeakValueDictionary

from aci_sdk.engine.local import Engine
from aci_sdk.providers.registry import stop_providers
from aci_sdk.store.home import find_home
from aci_sdk.threads import submit

_engines: WeakValueDictionary[tuple[int, Path], Engine] = WeakValueDictionary()
_finding = threading.Lock()
_exit_hooks: set[int] = set()


def engine_for(home: str | os.PathLike[str] | None) -> Engine:
    key = (os.getpid(), find_home(home))
    with _finding:
        if os.getpid() not in _exit_hooks:
            _exit_hooks.add(os.getpid())
            atexit.register(_at_exit, os.getpid())
        return _engines.get(key) or _engines.setdefault(key, Engine(key[1]))


def _at_exit(process: int) -> None:
    async def shut_down() -> None:
        for (owner, _), engine in list(_engines.items()):
            if owner == process:
                await engine.shut_down()
        await stop_providers()

    if process == os.getpid():
        with suppress(Exception):
            submit(shut_down()).result(timeout=10)
