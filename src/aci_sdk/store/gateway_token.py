"""The owner's token for the gateway that serves a store."""

import secrets
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from aci_sdk.files import private_folder, write_private
from aci_sdk.store.home import store_errors


def token_file(home: Path) -> Path:
    return home / "gateway" / "token"


def new_token() -> str:
    return f"aci_{secrets.token_urlsafe(32)}"


def stored_token(home: Path) -> str | None:
    with store_errors(home):
        return token_file(home).read_text("utf-8-sig").strip() or None if token_file(home).exists() else None


def owner_token(home: Path) -> str:
    """The stored token, or a new one. Either way, only its user can read the file afterwards."""
    token = stored_token(home) or new_token()
    with store_errors(home):
        private_folder(token_file(home).parent)
        write_private(token_file(home), f"{token}\n".encode())
    return token


def port_lock(home: Path, port: int) -> FileLock:
    """Held by the gateway of this store that listens on the port."""
    return FileLock(token_file(home).with_name(f"port-{port}.lock"), mode=0o600)


def token_for_port(home: Path, port: int) -> str | None:
    """The owner's token, unless what listens on the port is some other program, which must not learn it."""
    if not Path((lock := port_lock(home, port)).lock_file).exists():
        return None
    with store_errors(home), suppress(Timeout), lock.acquire(blocking=False):
        return None
    return stored_token(home)
