CREATE TABLE previews (
    token        TEXT PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    file         TEXT NOT NULL,    -- empty for a server
    port         INTEGER NOT NULL, -- 0 for a file
    expires      BIGINT NOT NULL,
    UNIQUE (conversation, file, port)
);

CREATE TABLE pages (
    slug        TEXT PRIMARY KEY,
    person      TEXT NOT NULL REFERENCES people (id),
    shared      BOOLEAN NOT NULL,
    description TEXT NOT NULL,
    outside     BOOLEAN NOT NULL,
    host        TEXT NOT NULL,   -- the hosting API that has it; empty if Hearth serves it
    url         TEXT NOT NULL,   -- where that host serves it
    size        BIGINT NOT NULL,
    updated     BIGINT NOT NULL,
    expires     BIGINT NOT NULL, -- 0 for never
    html        TEXT NOT NULL
);
