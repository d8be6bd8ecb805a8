-- Every revision is kept. tag is its wire.TeamPolicy.Tag, and report says whether it turns machines' reports on.
CREATE TABLE IF NOT EXISTS team_policies (
    revision   BIGINT PRIMARY KEY,
    tag        TEXT NOT NULL,
    report     BOOLEAN NOT NULL,
    toml       BYTEA NOT NULL,
    set_by     TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- policy_tag is the team policy that a machine's watcher holds, and status is what the machine last reported.
ALTER TABLE machines ADD COLUMN policy_tag TEXT NOT NULL DEFAULT '';
ALTER TABLE machines ADD COLUMN status BYTEA;

-- report_hash is of a machine's id and its own id for the event, so that one sent twice is kept once.
CREATE TABLE IF NOT EXISTS audit (
    seq         BIGINT PRIMARY KEY,
    created_at  BIGINT NOT NULL,
    report_hash BYTEA UNIQUE,
    record      BYTEA NOT NULL
);
CREATE INDEX IF NOT EXISTS audit_by_age ON audit (created_at);

-- maker_id is empty for a token from the command line.
CREATE TABLE IF NOT EXISTS export_tokens (
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL UNIQUE,
    token_hash BYTEA NOT NULL UNIQUE,
    maker_id   TEXT NOT NULL,
    made_by    TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    seen_at    BIGINT NOT NULL
);
