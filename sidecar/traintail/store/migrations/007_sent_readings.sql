-- A reader keeps what its hub has acknowledged, in case that hub is restored from an older copy.
CREATE TABLE sent (
  id INTEGER PRIMARY KEY,  -- It is the id that the reading had in the outbox.
  source TEXT NOT NULL,
  worth INTEGER NOT NULL,
  reading BLOB NOT NULL,
  job_id TEXT NOT NULL,
  hub TEXT NOT NULL,
  number INTEGER NOT NULL
);

-- For each hub, this has the last batch that it acknowledged, and the last of which a reading is no longer kept.
CREATE TABLE acknowledgements (
  hub TEXT PRIMARY KEY,
  number INTEGER NOT NULL DEFAULT 0,
  time REAL NOT NULL DEFAULT 0,
  forgotten INTEGER NOT NULL DEFAULT 0
);

-- The one row names the hub that answered last.
CREATE TABLE sent_state (hub TEXT NOT NULL, bytes INTEGER NOT NULL);
INSERT INTO sent_state VALUES ('', 0);
CREATE TRIGGER sent_grows AFTER INSERT ON sent
  BEGIN UPDATE sent_state SET bytes = bytes + length(new.reading); END;
CREATE TRIGGER sent_shrinks AFTER DELETE ON sent
  BEGIN UPDATE sent_state SET bytes = bytes - length(old.reading); END;
