"""Rewriting what is stored already, for text that has only now turned out to be private."""

import json
import sqlite3
from collections.abc import Callable
from typing import Any

from aci_sdk.store.transaction import Transaction, to_json

Change = Callable[[Any, str], Any]
"""Takes a column's text or JSON values, and the column's name."""

_RECENT_RUNS = 10
_TEXT = {
    "runs": ("goal", "answer", "error", "settings"),
    "events": ("payload",),
    "steps": ("target", "input", "url", "error", "reasoning", "url_after"),
    "approvals": ("summary", "target", "url", "reason", "question"),
    "audit": ("target", "url", "reason"),
    "model_calls": ("error", "request", "response"),
    "network": ("url", "error"),
    "console": ("text",),
    "labels": ("note",),
}
_JSON = {"answer", "settings", "payload", "input", "question", "request", "response"}


def rewrite(tx: Transaction, computer_id: str, run_id: str, change: Change) -> None:
    """Change the text of a run, and of its computer's recent runs, which may have had the same goal."""

    def compose(db: sqlite3.Connection, updates: Transaction) -> None:
        recent = f"SELECT run_id FROM runs WHERE computer_id = ? ORDER BY rowid DESC LIMIT {_RECENT_RUNS}"
        runs = to_json([run_id, *(row[0] for row in db.execute(recent, (computer_id,)))])
        for table, columns in _TEXT.items():
            query = f"SELECT rowid, {', '.join(columns)} FROM {table} WHERE run_id IN (SELECT value FROM json_each(?))"
            for rowid, *texts in db.execute(query, (runs,)).fetchall():
                if changes := _changes(dict(zip(columns, texts, strict=True)), change):
                    # A row that changes size moves its neighbours, which can leave copies of them in the page. So
                    # every row is first blanked in place.
                    blanks = ", ".join(f"{name} = zeroblob(length(CAST({name} AS BLOB)))" for name in changes)
                    db.execute(f"UPDATE {table} SET {blanks} WHERE rowid = ?", (rowid,))
                    updates.update(table, {"rowid": rowid}, **changes)
                    tx.erases = True

    tx.after_reading(compose)


def _changes(row: dict[str, str | None], change: Change) -> dict[str, str]:
    changes = {}
    for column, text in row.items():
        value = json.loads(text) if text and column in _JSON else text
        if (changed := change(value, column)) != value:
            changes[column] = to_json(changed) if column in _JSON else changed
    return changes
