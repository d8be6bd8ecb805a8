-- A person who is removed keeps a row with an empty role, so that history can name them.
-- identity_hash is of an OpenID provider's issuer and subject.
CREATE TABLE IF NOT EXISTS people (
    id            TEXT PRIMARY KEY,
    name          TEXT NOT NULL,
    role          TEXT NOT NULL,
    identity_hash BYTEA UNIQUE,
    created_at    BIGINT NOT NULL
);

-- All that is there already belongs to the first admin.
INSERT INTO people VALUES ('first', 'admin', 'admin', NULL, 0) ON CONFLICT (id) DO UPDATE SET role = 'admin';
ALTER TABLE machines ADD COLUMN person_id TEXT NOT NULL DEFAULT 'first';
ALTER TABLE devices ADD COLUMN person_id TEXT NOT NULL DEFAULT 'first';
ALTER TABLE invitations ADD COLUMN person_id TEXT NOT NULL DEFAULT 'first';
ALTER TABLE questions ADD COLUMN person_id TEXT NOT NULL DEFAULT 'first';
CREATE INDEX questions_by_person ON questions (person_id, seq);

-- Who answered a question, and who set a kill.
ALTER TABLE questions ADD COLUMN answerer_id TEXT NOT NULL DEFAULT '';
ALTER TABLE kills ADD COLUMN setter_id TEXT NOT NULL DEFAULT 'first';

-- The owner of an event's subject, if it has one.
ALTER TABLE events ADD COLUMN person_id TEXT NOT NULL DEFAULT '';

-- Away for all of a person's machines has that person's id in place of a machine's.
UPDATE away SET machine_id = 'first' WHERE machine_id = '';

-- A browser that has been sent to the OpenID provider, and has not come back.
CREATE TABLE IF NOT EXISTS sign_ins (
    state_hash BYTEA PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
