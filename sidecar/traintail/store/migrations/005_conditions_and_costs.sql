-- These are the conditions that hold. `seen_at` is null for one that is only in an old log.
CREATE TABLE job_conditions (
  job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
  kind TEXT NOT NULL,
  seen_at REAL,
  PRIMARY KEY (job_id, kind)
) WITHOUT ROWID;
INSERT INTO job_conditions
  SELECT DISTINCT jobs.id, 'nan_loss', nan_loss_at
  FROM classes JOIN job_classes ON class = classes.id JOIN jobs ON jobs.id = job_id
  WHERE is_non_finite_loss AND state = 'running' AND json_extract(CAST(record AS TEXT), '$.progress.loss') IS NULL;
UPDATE jobs SET record = CAST(json_set(CAST(record AS TEXT), '$.conditions', json_object('all', json_array(json_object(
    'condition', json_object('kind', 'nan_loss', 'time', last_time, 'line', 0),
    'source', '', 'sources', json_array(''), 'is_of_earlier_attempt', json('true'), 'is_timed', json('false'),
    'file', (SELECT coalesce(min(path), '') FROM job_files WHERE job_id = jobs.id), 'seen_at', nan_loss_at
  )))) AS BLOB)
  WHERE id IN (SELECT job_id FROM job_conditions);

ALTER TABLE incidents ADD COLUMN gpu_hours_lost REAL;
UPDATE incidents SET gpu_hours_lost = json_extract(CAST(record AS TEXT), '$.gpu_hours_lost');
CREATE INDEX incidents_with_cost ON incidents (time) WHERE gpu_hours_lost IS NOT NULL;

ALTER TABLE jobs ADD COLUMN goodput REAL;

-- The lines of an old log may all have one time, so a point is known by its number within its source.
ALTER TABLE progress_points RENAME TO old_progress_points;
CREATE TABLE progress_points (
  job_id TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
  source TEXT NOT NULL,
  number INTEGER NOT NULL,
  time REAL NOT NULL,
  step INTEGER,
  loss REAL,
  PRIMARY KEY (job_id, source, number)
) WITHOUT ROWID;
INSERT INTO progress_points
  SELECT job_id, '', row_number() OVER (PARTITION BY job_id ORDER BY time), time, step, loss
  FROM old_progress_points;
DROP TABLE old_progress_points;
