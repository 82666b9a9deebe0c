-- Folders of the host that the owner has opened to the tools.
CREATE TABLE granted_folders (
    id       TEXT PRIMARY KEY,
    path     TEXT NOT NULL UNIQUE,
    person   TEXT NOT NULL REFERENCES people (id) ON DELETE CASCADE,
    shared   BOOLEAN NOT NULL,
    writable BOOLEAN NOT NULL,
    own      BOOLEAN NOT NULL
);

-- What was in those folders before the tools changed it, a row for each file of an edit.
CREATE TABLE folder_edits (
    seq          {{serial}},
    id           TEXT NOT NULL,
    person       TEXT NOT NULL,
    shared       BOOLEAN NOT NULL,
    conversation TEXT NOT NULL,
    time         BIGINT NOT NULL,
    folder       TEXT NOT NULL,
    name         TEXT NOT NULL,
    written      TEXT NOT NULL, -- a digest of what the edit left
    existed      BOOLEAN NOT NULL,
    mode         BIGINT NOT NULL,
    content      BYTEA
);
CREATE INDEX folder_edits_id ON folder_edits (id);
CREATE INDEX folder_edits_conversation ON folder_edits (conversation);
