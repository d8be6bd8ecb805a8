-- Valid in both SQLite and PostgreSQL. Times are Unix milliseconds.
-- A column named *_hash holds a SHA-256. Every other BYTEA is sealed JSON.

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value BYTEA NOT NULL
);

CREATE TABLE events (
    id         BIGINT PRIMARY KEY,
    kind       TEXT NOT NULL,
    subject    TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE machines (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    key_hash   BYTEA NOT NULL UNIQUE,
    created_at BIGINT NOT NULL,
    seen_at    BIGINT NOT NULL
);

CREATE TABLE runs (
    machine_id TEXT NOT NULL REFERENCES machines ON DELETE CASCADE,
    session    TEXT NOT NULL,
    agent      BYTEA,
    seen_at    BIGINT NOT NULL,
    PRIMARY KEY (machine_id, session)
);

-- An empty machine_id or session stands for all of them.
CREATE TABLE kills (
    machine_id TEXT NOT NULL,
    session    TEXT NOT NULL,
    set_by     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (machine_id, session)
);

CREATE TABLE invitations (
    token_hash BYTEA PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

CREATE TABLE devices (
    id           TEXT PRIMARY KEY,
    name         TEXT NOT NULL,
    cookie_hash  BYTEA NOT NULL UNIQUE,
    subscription BYTEA,
    created_at   BIGINT NOT NULL,
    seen_at      BIGINT NOT NULL
);

-- History outlives machines and devices, so it holds their names.
CREATE TABLE questions (
    id           TEXT PRIMARY KEY,
    seq          BIGINT NOT NULL UNIQUE,
    machine_id   TEXT NOT NULL,
    machine      TEXT NOT NULL,
    session      TEXT NOT NULL,
    request_hash BYTEA UNIQUE,
    status       TEXT NOT NULL,
    content      BYTEA NOT NULL,
    answer       BYTEA,
    created_at   BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL,
    settled_at   BIGINT NOT NULL
);
CREATE INDEX questions_by_expiry ON questions (status, expires_at);
CREATE INDEX questions_by_machine ON questions (machine_id, status);
CREATE INDEX questions_by_age ON questions (created_at);
