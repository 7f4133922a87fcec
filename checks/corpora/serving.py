"""Serves a folder of other people's pages on loopback, to a browser that can reach nothing else."""

import os
from contextlib import contextmanager

from aci_sdk.evaluation.suites.folders import FolderServer

LOOPBACK_ONLY = "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'"


@contextmanager
def serve(folder):
    """Yields the folder's address. Call it before the browser starts."""
    os.environ["ACI_BROWSER_ARGS"] = LOOPBACK_ONLY
    with FolderServer(folder) as server:
        yield server.url
