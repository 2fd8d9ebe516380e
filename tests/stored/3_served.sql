CREATE SCHEMA placings;
CREATE TABLE placings.answers (
    serial bigint NOT NULL,
    content bytea NOT NULL
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY placings.answers ALTER COLUMN content SET STORAGE EXTERNAL;
CREATE TABLE placings.changes (
    number bigint NOT NULL,
    content text NOT NULL COLLATE pg_catalog."C",
    checksum bigint NOT NULL
)
WITH (toast_tuple_target='8160');
CREATE TABLE placings.history (
    "time" bigint NOT NULL,
    serial bigint NOT NULL,
    bucket bigint NOT NULL,
    stamp text NOT NULL COLLATE pg_catalog."C",
    content bytea NOT NULL
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY placings.history ALTER COLUMN content SET STORAGE EXTERNAL;
CREATE TABLE placings.lists (
    number bigint NOT NULL,
    content text NOT NULL COLLATE pg_catalog."C",
    checksum bigint NOT NULL
)
WITH (toast_tuple_target='8160');
CREATE TABLE placings.matches (
    "time" bigint NOT NULL,
    serial bigint NOT NULL,
    entry bigint NOT NULL,
    size bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    counts boolean NOT NULL
)
WITH (toast_tuple_target='8160');
CREATE TABLE placings.placings_format (
    version integer NOT NULL
);
CREATE TABLE placings.players (
    number bigint NOT NULL,
    content text NOT NULL COLLATE pg_catalog."C",
    checksum bigint NOT NULL
)
WITH (toast_tuple_target='8160');
CREATE TABLE placings.results (
    number bigint NOT NULL,
    content text NOT NULL COLLATE pg_catalog."C",
    checksum bigint NOT NULL
)
WITH (toast_tuple_target='8160');
CREATE TABLE placings.states (
    "time" bigint NOT NULL,
    serial bigint NOT NULL,
    rows bigint NOT NULL,
    stamp text NOT NULL COLLATE pg_catalog."C",
    content bytea NOT NULL
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY placings.states ALTER COLUMN content SET STORAGE EXTERNAL;
INSERT INTO placings.answers VALUES (1, '\x000000000000f87f0000000000b09740000000000000f87f0000000000003040000000000000f87f0000000000309740000000000000f87f00000000000030c0eaf77cfe');
INSERT INTO placings.answers VALUES (2, '\x0000000000309740afe142fd706d9740000000000000f87f80d770a17eb82e400000000000b09740511ebd028f729740000000000000f87f80d770a17eb82ec0ba76000e');
INSERT INTO placings.changes VALUES (1, '{"time": "2026-12-31T17:09:33Z", "action": "init", "system": {"name": "elo", "settings": {"k": 32.0, "d": 400.0, "start": 1500.0, "sharpness": 1.0}, "given": ["k"]}, "set": {}, "id": "ac21ac2a58d3e271"}', 3090984547);
INSERT INTO placings.matches VALUES (1740830460000000, 1, 1, 2, 'first', true);
INSERT INTO placings.matches VALUES (1740830400000000, 2, 2, 2, 'earlier', true);
INSERT INTO placings.placings_format VALUES (3);
INSERT INTO placings.results VALUES (1, '{"key":"2025-03-01/first","match":"first","time":"2025-03-01T12:01:00Z","rows":{"player":["ana","bo"],"rank":[1,2],"team":[null,null]},"serial":1}', 328306763);
INSERT INTO placings.results VALUES (2, '{"key":"2025-03-01/earlier","match":"earlier","time":"2025-03-01T12:00:00Z","rows":{"player":["bo","ana"],"rank":[1,2],"team":[null,null]},"serial":2}', 3637940216);
ALTER TABLE ONLY placings.answers
    ADD CONSTRAINT answers_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY placings.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (number);
ALTER TABLE ONLY placings.history
    ADD CONSTRAINT history_pkey PRIMARY KEY ("time", serial, bucket);
ALTER TABLE ONLY placings.lists
    ADD CONSTRAINT lists_pkey PRIMARY KEY (number);
ALTER TABLE ONLY placings.matches
    ADD CONSTRAINT matches_pkey PRIMARY KEY (serial, entry);
ALTER TABLE ONLY placings.players
    ADD CONSTRAINT players_pkey PRIMARY KEY (number);
ALTER TABLE ONLY placings.results
    ADD CONSTRAINT results_pkey PRIMARY KEY (number);
CREATE INDEX history_by_bucket ON placings.history USING btree (bucket, "time", serial);
CREATE INDEX matches_by_id ON placings.matches USING spgist (id);
CREATE INDEX matches_by_time ON placings.matches USING btree ("time", serial);
