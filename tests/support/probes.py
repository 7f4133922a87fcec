"""Ways to see what really happened, which do not go through the code under test."""

import subprocess
import sys
import textwrap
import time

from aci_sdk.threads import submit


def provider_of(computer):
    twin = getattr(computer, "_twin", computer)
    return twin._backend._computers[twin.id].provider


def in_page(computer, script, frame_url=None):
    """Evaluate JavaScript in the active tab's own world, through Playwright."""
    page = provider_of(computer).tabs.active.host.page
    frame = next(frame for frame in page.frames if frame_url in (None, frame.url))
    return submit(frame.evaluate(script)).result(10)


def eventually(look, seconds=20):
    """The first true value that `look` gives."""
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return seen


def start_python(code, *arguments, **options):
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, **options)


def run_python(code, *arguments, **options):
    with start_python(code, *arguments, **options) as process:
        output, _ = process.communicate(timeout=120)
    assert process.returncode == 0
    return output.strip()
