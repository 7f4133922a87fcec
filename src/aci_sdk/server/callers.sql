PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;

CREATE TABLE IF NOT EXISTS tokens (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    device TEXT
);

CREATE TABLE IF NOT EXISTS issuers (token TEXT PRIMARY KEY, issuer TEXT NOT NULL);

CREATE TABLE IF NOT EXISTS runs (run_id TEXT PRIMARY KEY, caller TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS runs_by_caller ON runs (caller);

CREATE TABLE IF NOT EXISTS computers (computer_id TEXT PRIMARY KEY, caller TEXT NOT NULL);
