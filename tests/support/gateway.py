"""A real `aci serve` process. The `gateway` fixture is one that tests share; `Served` starts your own."""

import os
import subprocess
import sys

import httpx
import pytest

from aci_sdk.store.gateway_token import stored_token


class Served:
    """`with Served(home, "--model", "x") as gateway:` has `.url`, `.token`, and `.http`, which sends that token."""

    def __init__(self, home, *options, env=None):
        self.home, self.options, self.env, self.port = home, options, env or {}, 0
        self.start()

    def start(self):
        """After `stop()`, it comes back on the same port and store."""
        command = [sys.executable, "-m", "aci_sdk", "serve", "--port", str(self.port)]
        env = {**os.environ, "ACI_HOME": str(self.home), **self.env}
        self.process = subprocess.Popen([*command, *map(str, self.options)], env=env, stdout=subprocess.PIPE, text=True)
        first = self.process.stdout.readline()
        assert first.startswith("Serving at "), "aci serve did not start; see its stderr"
        self.url = first.split()[-1]
        self.port = httpx.URL(self.url).port
        self.token = stored_token(self.home)
        self.http = self.client(self.token)

    def client(self, token):
        return httpx.Client(
            base_url=self.url, headers={"Authorization": f"Bearer {token}"}, timeout=60, trust_env=False
        )

    def agent_token(self, name="agent"):
        return self.http.post("/sdk/v1/tokens", json={"name": name}).raise_for_status().json()["token"]

    def stop(self):
        self.process.terminate()
        try:
            self.process.wait(30)
        finally:
            self.process.kill()
            self.process.stdout.close()
            self.http.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


@pytest.fixture(scope="session")
def gateway(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("gateway"), "--max-computers", 100) as served:
        yield served
