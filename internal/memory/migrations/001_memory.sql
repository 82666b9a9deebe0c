-- Everything that can be recalled. Ids only rise, so an index need only know the last that it has.
CREATE TABLE memories (
    id           {{serial}},
    kind         TEXT NOT NULL,
    person       TEXT NOT NULL REFERENCES people (id),
    shared       BOOLEAN NOT NULL,
    origin       TEXT NOT NULL,
    time         BIGINT NOT NULL,
    conversation TEXT NOT NULL,   -- with seq, the event that a message is a copy of
    seq          BIGINT NOT NULL,
    role         TEXT NOT NULL,
    speaker      TEXT NOT NULL,
    ref          TEXT NOT NULL,   -- a document's id, or the one that an imported message came with
    category     TEXT NOT NULL,   -- of a fact
    replaced_by  BIGINT NOT NULL DEFAULT 0, -- the fact that made this one history
    uses         INTEGER NOT NULL DEFAULT 0,
    used         BIGINT NOT NULL DEFAULT 0,
    title        TEXT NOT NULL,   -- what is searched never changes: an edit is a new row
    tags         TEXT NOT NULL,   -- comma-separated
    text         TEXT NOT NULL
);
CREATE INDEX memories_event ON memories (conversation, seq);
CREATE INDEX memories_kept ON memories (kind, category) WHERE kind <> 'message';
CREATE INDEX memories_replaced ON memories (replaced_by) WHERE replaced_by <> 0;

-- Deleted memories that the index may still hold, and always the highest deleted id.
CREATE TABLE memories_removed (
    id BIGINT PRIMARY KEY
);
