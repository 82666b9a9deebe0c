-- The rows of each are in a SQLite file of its own, named after its id.
CREATE TABLE databases (
    id           TEXT PRIMARY KEY,
    person       TEXT NOT NULL REFERENCES people (id),
    shared       BOOLEAN NOT NULL,
    name         TEXT NOT NULL,
    conversation TEXT UNIQUE,      -- set for a scratch database
    outside      BOOLEAN NOT NULL,
    created      BIGINT NOT NULL
);
