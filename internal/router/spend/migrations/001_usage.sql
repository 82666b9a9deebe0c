-- Times are milliseconds since 1970, days are the household's, and money is billionths of a US dollar.

-- One row for each model call. It holds no text, and outlives its conversation.
CREATE TABLE usage (
    id           {{serial}},
    time         BIGINT NOT NULL,
    day          TEXT NOT NULL,
    person       TEXT NOT NULL,
    conversation TEXT NOT NULL,
    model        TEXT NOT NULL,
    job          TEXT NOT NULL,
    purpose      TEXT NOT NULL,
    state        TEXT NOT NULL,
    input        BIGINT NOT NULL,
    output       BIGINT NOT NULL,
    cache_read   BIGINT NOT NULL,
    cache_write  BIGINT NOT NULL,
    cost         BIGINT NOT NULL,
    millis       BIGINT NOT NULL
);
CREATE INDEX usage_day ON usage (day);
CREATE INDEX usage_conversation ON usage (conversation);

-- Running totals of usage.cost, so that checking a cap does not read a month of calls.
CREATE TABLE spending (
    day        TEXT NOT NULL,
    person     TEXT NOT NULL,
    background BOOLEAN NOT NULL, -- a guest's, or unattended
    cost       BIGINT NOT NULL,
    PRIMARY KEY (day, person, background)
);
