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
    ref          TEXT NOT NULL,   -- the id that an imported message came with
    text         TEXT NOT NULL
);
CREATE INDEX memories_event ON memories (conversation, seq);

-- Deleted memories that the index may still hold, and always the highest deleted id.
CREATE TABLE memories_removed (
    id BIGINT PRIMARY KEY
);
