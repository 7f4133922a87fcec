"""The SQLite file that holds every run."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from filelock import FileLock

from aci_sdk.errors import StoreError
from aci_sdk.files import private_folder
from aci_sdk.protocol.runs import EventType
from aci_sdk.store.artifacts import Artifacts
from aci_sdk.store.clock import now
from aci_sdk.store.home import store_errors
from aci_sdk.surrogates import whole

FORMAT_VERSION = 1
_BUSY_SECONDS = 30

to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def _storable(value: object) -> object:
    return whole(value) if isinstance(value, str) else value


class Writer:
    """One open transaction. Table and column names come from our code, never from a caller."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def insert(self, table: str, **row: object) -> None:
        marks = ", ".join("?" * len(row))
        self.db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", [*map(_storable, row.values())])

    def update(self, table: str, key: Mapping[str, object], **changes: object) -> None:
        settings = ", ".join(f"{name} = ?" for name in changes)
        where = " AND ".join(f"{name} = ?" for name in key)
        self.db.execute(
            f"UPDATE {table} SET {settings} WHERE {where}", (*map(_storable, changes.values()), *key.values())
        )

    def event(self, run_id: str, step: int | None, type: EventType, /, **payload: Any) -> None:
        self.db.execute(
            "INSERT INTO events SELECT :run, coalesce(max(sequence), 0) + 1, :at, :type, :step, :payload "
            "FROM events WHERE run_id = :run",
            {"run": run_id, "at": now(), "type": type, "step": step, "payload": whole(to_json(payload))},
        )


class Journal:
    """The store in one folder. It belongs to the thread that opened it, but for `reader`."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._path = home / "journal.sqlite"
        with store_errors(home):
            self.artifacts = Artifacts(private_folder(home))
            # Turning on WAL ignores the busy timeout, so processes that start together take turns.
            with FileLock(home / "journal.lock", timeout=_BUSY_SECONDS, mode=0o600):
                if not self._path.exists():
                    self._path.touch(mode=0o600)
                self._db = self._connect()
                self._prepare()

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self._path, timeout=_BUSY_SECONDS, isolation_level=None)

    def _prepare(self) -> None:
        self._db.row_factory = sqlite3.Row
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            self._db.close()
            raise StoreError(
                f"The store at {self.home} has format {version}, and this aci_sdk reads up to "
                f"{FORMAT_VERSION}. Upgrade aci_sdk, or set ACI_HOME to another folder."
            )
        if version == 0:
            schema = files(__package__).joinpath("schema.sql").read_text("utf-8")
            self._db.executescript("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")
            self._db.executescript(f"BEGIN; {schema}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT")
        # A commit survives the death of the process. Only a power cut can take the last few with it.
        self._db.execute("PRAGMA synchronous = NORMAL")

    @contextmanager
    def transaction(self) -> Iterator[Writer]:
        with store_errors(self.home), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            self.artifacts.confirm()
            yield Writer(self._db)

    def size(self) -> int:
        """The bytes that the database takes, with its write-ahead log."""
        return sum(path.stat().st_size for path in self.home.glob(f"{self._path.name}*"))

    def select(self, query: str, *parameters: object) -> list[sqlite3.Row]:
        with store_errors(self.home):
            return self._db.execute(query, parameters).fetchall()

    @contextmanager
    def reader(self) -> Iterator[sqlite3.Connection]:
        """A connection of its own, for a long read on another thread."""
        with store_errors(self.home), closing(self._connect()) as db:
            yield db
