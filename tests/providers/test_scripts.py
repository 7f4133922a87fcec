"""The scripts of a folder are bundled into one scope."""

import re
from collections import Counter
from importlib.resources import files

import pytest


@pytest.mark.parametrize("folder", ["scripts", "scripts/page"])
def test_no_function_silently_replaces_another_of_its_name(folder):
    scripts = [file for file in (files("aci_sdk.providers.cdp") / folder).iterdir() if file.name.endswith(".js")]
    source = "\n".join(script.read_text(encoding="utf-8") for script in scripts)
    names = Counter(re.findall(r"^(?:async )?function\*? (\w+)", source, re.MULTILINE))
    assert names
    assert [name for name, count in names.items() if count > 1] == []
