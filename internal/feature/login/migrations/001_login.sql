CREATE TABLE passwords (
    person TEXT PRIMARY KEY REFERENCES people (id) ON DELETE CASCADE,
    hash   TEXT NOT NULL -- Argon2id
);

-- Logins, tokens and set-up links. Only a digest of each secret is kept.
CREATE TABLE credentials (
    id      TEXT PRIMARY KEY,
    digest  TEXT NOT NULL UNIQUE,
    person  TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    created BIGINT NOT NULL,
    expires BIGINT NOT NULL -- 0 is never
);
