"""The scripts of a bundle share one scope."""

import re
from collections import Counter

import pytest

from aci_sdk.providers.cdp.world import page_script, world_script


@pytest.mark.parametrize("bundle", [world_script, page_script])
def test_no_function_silently_replaces_another_of_its_name(bundle):
    source = bundle()
    names = Counter(re.findall(r"^(?:async )?function\*? (\w+)", source, re.MULTILINE))
    assert names
    assert [name for name, count in names.items() if count > 1] == []
