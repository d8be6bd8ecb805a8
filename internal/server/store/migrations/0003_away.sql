-- parked is why a question outlives its hook: 'away', 'held' or empty.
-- late_yes is what has become of a yes to such a question: 'ready', 'used', 'void' or empty.
ALTER TABLE questions ADD COLUMN parked TEXT NOT NULL DEFAULT '';
ALTER TABLE questions ADD COLUMN late_yes TEXT NOT NULL DEFAULT '';
ALTER TABLE questions ADD COLUMN run_ended BOOLEAN NOT NULL DEFAULT FALSE;

-- No table here refers to another, and each may exist already, so that an
-- older dump can be restored over this schema.

-- An empty machine_id stands for all. A row with desk set is a machine's report of its own switch.
CREATE TABLE IF NOT EXISTS away (
    machine_id TEXT NOT NULL,
    desk       BOOLEAN NOT NULL,
    is_on      BOOLEAN NOT NULL,
    set_by     TEXT NOT NULL,
    ends_at    BIGINT NOT NULL,
    PRIMARY KEY (machine_id, desk)
);

CREATE TABLE IF NOT EXISTS grant_lists (
    machine_id TEXT PRIMARY KEY,
    grants     BYTEA NOT NULL
);

CREATE TABLE IF NOT EXISTS revoked_grants (
    machine_id TEXT NOT NULL,
    id         TEXT NOT NULL,
    PRIMARY KEY (machine_id, id)
);

-- A machine that waits for a person to confirm its key.
CREATE TABLE IF NOT EXISTS logins (
    code_hash  BYTEA PRIMARY KEY,
    key_hash   BYTEA NOT NULL UNIQUE,
    machine_id TEXT NOT NULL,
    name       TEXT NOT NULL,
    address    TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
