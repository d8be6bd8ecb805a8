-- The device that made a code: empty for the command line, NULL for a code older than this column.
ALTER TABLE invitations ADD COLUMN made_by TEXT;

-- So that a revoked key can be told from one that this database never knew.
-- Restoring an older dump over this schema leaves the table behind.
CREATE TABLE IF NOT EXISTS revoked_keys (
    key_hash BYTEA PRIMARY KEY
);

-- A kill's seq is the cursor of the event that set it. A machine has stored
-- every kill that reaches it and whose seq is at most its kills_heard.
ALTER TABLE kills ADD COLUMN seq BIGINT NOT NULL DEFAULT 1;
ALTER TABLE machines ADD COLUMN kills_heard BIGINT NOT NULL DEFAULT 0;

ALTER TABLE runs ADD COLUMN place BYTEA;
ALTER TABLE runs ADD COLUMN started_at BIGINT NOT NULL DEFAULT 0;
UPDATE runs SET started_at = seen_at;

-- missed_at is when a waiting question's hook was found not to be listening, or 0.
ALTER TABLE questions ADD COLUMN ending BYTEA;
ALTER TABLE questions ADD COLUMN missed_at BIGINT NOT NULL DEFAULT 0;
CREATE INDEX questions_missed ON questions (missed_at) WHERE missed_at > 0;
