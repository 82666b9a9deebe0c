-- The keys that a server refused, by model. Times are milliseconds since 1970.
CREATE TABLE cooldowns (
    digest   TEXT NOT NULL, -- of the address and the key
    model    TEXT NOT NULL,
    class    TEXT NOT NULL,
    failures INTEGER NOT NULL,
    ends     BIGINT NOT NULL,
    barred   BIGINT NOT NULL, -- when the server's own Retry-After ends
    PRIMARY KEY (digest, model)
);
