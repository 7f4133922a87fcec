import shutil

import pytest

from aci_sdk.extras import is_installed

needs_a_desktop = pytest.mark.skipif(
    not (shutil.which("Xvfb") and is_installed("_tkinter") and is_installed("cua_driver")),
    reason="the desktop needs Xvfb, Tk (apt-get install xvfb python3-tk) and cua-driver",
)
