-- People enter these three, so nothing refers them to a class that could take them with it.
-- `writers_namespace` is set if a team's token wrote the row, and then no other team sees its note.
CREATE TABLE triage (
  class TEXT PRIMARY KEY,
  status TEXT NOT NULL DEFAULT 'open',  -- A class is muted by the next table, and has this status afterwards.
  status_at REAL NOT NULL DEFAULT 0,
  note TEXT NOT NULL DEFAULT '',
  writers_namespace TEXT,
  replaced_by TEXT
) WITHOUT ROWID;
CREATE TABLE mutes (class TEXT NOT NULL, namespace TEXT, job TEXT, until REAL);
CREATE INDEX mutes_by_class ON mutes (class);
CREATE TABLE triage_history (
  id INTEGER PRIMARY KEY,
  class TEXT NOT NULL,
  time REAL NOT NULL,
  writers_namespace TEXT,
  entry TEXT NOT NULL
);
CREATE INDEX triage_history_by_class ON triage_history (class);

-- A team sees only its own variants. Those that are already here have no namespace, so no team sees them.
ALTER TABLE variants RENAME TO old_variants;
CREATE TABLE variants (
  class TEXT NOT NULL REFERENCES classes ON DELETE CASCADE,
  namespace TEXT,
  fingerprint TEXT NOT NULL,
  template TEXT NOT NULL,
  example TEXT NOT NULL,
  count INTEGER NOT NULL,
  last_seen REAL NOT NULL,
  UNIQUE (class, namespace, fingerprint)
);
INSERT INTO variants SELECT class, NULL, fingerprint, template, example, count, last_seen FROM old_variants;
DROP TABLE old_variants;
CREATE INDEX variants_by_fingerprint ON variants (fingerprint);

-- These count warnings and notices, for the ranking of noise. Earlier events are put in the hour of the last.
CREATE TABLE noise (
  class TEXT NOT NULL,
  job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
  hour INTEGER NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (class, job_id, hour)
) WITHOUT ROWID;
CREATE INDEX noise_by_job ON noise (job_id);
INSERT INTO noise SELECT class, job_id, CAST(last_seen / 3600 AS INTEGER), count FROM job_classes WHERE severity < 2;

CREATE TABLE job_nodes (
  job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
  node TEXT NOT NULL,
  PRIMARY KEY (job_id, node)
) WITHOUT ROWID;
CREATE INDEX job_nodes_by_node ON job_nodes (node);
INSERT OR IGNORE INTO job_nodes SELECT jobs.id, value FROM jobs, json_each(CAST(record AS TEXT), '$.nodes');
ALTER TABLE readers ADD COLUMN node TEXT;

-- An incident's record is large, so lists and sums read these indexes in its place.
ALTER TABLE incidents ADD COLUMN namespace TEXT NOT NULL DEFAULT '';
ALTER TABLE incidents ADD COLUMN owner TEXT NOT NULL DEFAULT '';
ALTER TABLE incidents ADD COLUMN words TEXT NOT NULL DEFAULT '';
UPDATE incidents SET (namespace, owner, words) = (
  SELECT jobs.namespace, jobs.owner,
         lower(jobs.namespace || '/' || name || ' ' || class || ' ' || category || ' ' || node || ' ' || message
               || ' ' || jobs.owner || ' ' || coalesce((SELECT title FROM classes WHERE classes.id = class), ''))
  FROM jobs WHERE jobs.id = job_id);
DROP INDEX incidents_by_time;
CREATE INDEX incidents_by_time ON incidents (
  time, namespace, owner, job_id, state, class, variant, category, blame, node, fault, gpu_hours_lost, words);
DROP INDEX incidents_by_cause;
CREATE INDEX incidents_by_cause ON incidents (class, variant, time, namespace, job_id, state, gpu_hours_lost);
CREATE INDEX incidents_by_node ON incidents (node, state, time, namespace, job_id, fault);

-- The full-text index keeps no text, so a row is taken out by giving the same text again.
CREATE VIEW incident_texts AS
  SELECT rowid AS row, words || ' ' || coalesce(json_extract(CAST(record AS TEXT), '$.record'), '')
         || ' ' || coalesce(json_extract(CAST(record AS TEXT), '$.user_frame'), '')
         || ' ' || coalesce(json_extract(CAST(record AS TEXT), '$.file'), '')
         || ' ' || coalesce(json_extract(CAST(record AS TEXT), '$.pod'), '') AS text
  FROM incidents;
CREATE VIRTUAL TABLE incident_index USING fts5(text, content='', columnsize=0);
INSERT INTO incident_index (rowid, text) SELECT row, text FROM incident_texts;
CREATE TRIGGER incident_added AFTER INSERT ON incidents BEGIN
  INSERT INTO incident_index (rowid, text) SELECT row, text FROM incident_texts WHERE row = new.rowid;
END;
CREATE TRIGGER incident_changing BEFORE UPDATE ON incidents BEGIN
  INSERT INTO incident_index (incident_index, rowid, text)
    SELECT 'delete', row, text FROM incident_texts WHERE row = old.rowid;
END;
CREATE TRIGGER incident_changed AFTER UPDATE ON incidents BEGIN
  INSERT INTO incident_index (rowid, text) SELECT row, text FROM incident_texts WHERE row = new.rowid;
END;
CREATE TRIGGER incident_going BEFORE DELETE ON incidents BEGIN
  INSERT INTO incident_index (incident_index, rowid, text)
    SELECT 'delete', row, text FROM incident_texts WHERE row = old.rowid;
END;
