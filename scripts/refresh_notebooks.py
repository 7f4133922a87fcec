"""Run tutorials and store their outputs, which nbval then compares: `refresh_notebooks.py notebooks/*.ipynb`."""

import os
import sys
import tempfile
from pathlib import Path

import nbclient
import nbformat

for path in map(Path, sys.argv[1:]):
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ACI_HOME"] = folder
        options = {"store_widget_state": False, "record_timing": False, "resources": {"metadata": {"path": folder}}}
        nbclient.NotebookClient(notebook, **options).execute()
    notebook.metadata.pop("language_info", None)
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        # Without its kernel a widget shows only an error, so keep the picture and text that stand in for it.
        output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    nbformat.write(notebook, path)
