-- What a fact has beyond its row in memories.
CREATE TABLE facts (
    id      BIGINT PRIMARY KEY REFERENCES memories (id) ON DELETE CASCADE,
    digest  TEXT NOT NULL,                 -- of its words, to find a repeat
    quote   TEXT NOT NULL,                 -- the person's words that it was learned from
    quoted_in TEXT NOT NULL,               -- the conversation
    checked BOOLEAN NOT NULL DEFAULT FALSE -- by a consolidation
);
CREATE INDEX facts_digest ON facts (digest);

-- How far each conversation has been read for facts.
CREATE TABLE learned (
    conversation TEXT PRIMARY KEY REFERENCES conversations (id) ON DELETE CASCADE,
    seq          BIGINT NOT NULL
);

-- Memories that wait for a conversation's next turn.
CREATE TABLE reflections (
    conversation TEXT NOT NULL REFERENCES conversations (id) ON DELETE CASCADE,
    memory       BIGINT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    PRIMARY KEY (conversation, memory)
);
CREATE INDEX reflections_memory ON reflections (memory);

CREATE TABLE consolidations (
    id     {{serial}},
    person TEXT NOT NULL REFERENCES people (id),
    time   BIGINT NOT NULL,
    undone BOOLEAN NOT NULL DEFAULT FALSE
);

-- A fact's links and flags are the changes of the consolidations that stand.
CREATE TABLE fact_changes (
    run   BIGINT NOT NULL REFERENCES consolidations (id),
    kind  TEXT NOT NULL,
    fact  BIGINT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    other BIGINT NOT NULL REFERENCES memories (id) ON DELETE CASCADE, -- for a flag, the fact again
    PRIMARY KEY (fact, other, kind, run)
);
CREATE INDEX fact_changes_other ON fact_changes (other);
