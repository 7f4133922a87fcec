"""Generated requests for the published routes. Its arguments go to `schemathesis run`.

Whatever is generated, nothing leaves: the browser resolves no name or address, the one allowed site can't exist, the
gateway has no vendor's key, and `/sdk`, which takes proxies and paths, is left out. Nor does a generated program run:
the gateway's PATH is empty, so it finds no Xvfb and starts no desktop.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from aci_sdk.providers.playwright.discovery import find_browser
from tests.support.gateway import Served
from tests.support.vendor_stand_ins import ChatStandIn

ENDLESS = "toolset/events$"
ENDING = "/(stop|restart|delete)$"


class Terse(ChatStandIn):
    def answer(self, path, body):
        return self.reply("Done.")


def fuzz(gateway, folder, skipped, **ids):
    config = folder / "schemathesis.toml"
    config.write_text("[parameters]\n" + "".join(f'"path.{name}" = "{id}"\n' for name, id in ids.items()))
    command = [Path(sys.executable).with_name("schemathesis"), "--config-file", config, "run"]
    command += [f"{gateway.url}/openapi.json", "--header", f"Authorization: Bearer {gateway.token}"]
    command += ["--checks", "not_a_server_error", "--phases", "coverage,fuzzing", "--max-examples", "25", "--seed", "1"]
    command += ["--include-path-regex", "^/(api|v1)/", "--exclude-path-regex", skipped]
    command += ["--exclude-method", "DELETE"] if ids else []
    return subprocess.call([*command, *sys.argv[1:]], cwd=folder)


def main():
    for name in [
        name for name in os.environ if name.upper().endswith(("_API_KEY", "_AUTH_TOKEN", "_BASE_URL", "_PROXY"))
    ]:
        del os.environ[name]
    os.environ |= {"ACI_BROWSER_ARGS": "'--host-resolver-rules=MAP * ~NOTFOUND'", "SCHEMATHESIS_TELEMETRY": "false"}
    with tempfile.TemporaryDirectory() as scratch, Terse() as chat:
        folder = Path(scratch)
        options = [
            "--model",
            chat.model,
            "--base-url",
            chat.url,
            "--allow-site",
            "nowhere.invalid",
            "--max-computers",
            3,
        ]
        with Served(folder / "home", *options, env={"PATH": "", "ACI_BROWSER": find_browser()}) as gateway:
            computer = gateway.http.post("/v1/computers").json()["id"]
            run = gateway.http.post("/api/aci/run", json={"goal": "Go"}).json()["sessionId"]
            real = fuzz(gateway, folder, f"{ENDLESS}|{ENDING}", computer_id=computer, run_id=run)
            return fuzz(gateway, folder, ENDLESS) or real


if __name__ == "__main__":
    sys.exit(main())
