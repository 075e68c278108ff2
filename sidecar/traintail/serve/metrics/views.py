"""The ledger's metrics select from these SQL views, which hold the rows that were chosen for a scrape."""

from typing import get_args

from traintail.model import ConditionKind
from traintail.serve.metrics.candidates import LATEST_RUN
from traintail.store.triage import IS_IN_INBOX, STATUS

TEMPLATE_LIMIT = 200


def _chosen(*kinds: str) -> str:
    """Select the keys of the chosen candidates of these kinds."""
    parts = (
        f"SELECT value AS chosen, '{kind}' AS kind FROM json_each(:chosen, '$.{kind}')" for kind in kinds
    )
    return f"({' UNION ALL '.join(parts)})"


def _troubled_jobs(*kinds: str) -> str:
    return f"""SELECT namespace AS training_namespace, name AS training_job, owner,
               replace(kind, 'nan_logged', 'nan_loss') AS problem,
               stalled_at, nan_loss_at FROM {_chosen(*kinds)} CROSS JOIN jobs ON id = chosen"""


def _of_incident(path: str) -> str:
    return f"json_extract(CAST(incidents.record AS TEXT), '$.{path}')"


# A title comes from a rule, or else it is the masked message.
_TITLE = f"""CASE WHEN classes.by_rule THEN classes.title
                  WHEN :templates THEN substr(classes.template, 1, {TEMPLATE_LIMIT}) END"""
_AUDIENCE = "CASE WHEN incidents.fault IN ('node', 'shared') THEN 'operators' ELSE 'owner' END"
_TROUBLES = f"""
  SELECT jobs.namespace AS training_namespace, name AS training_job, jobs.owner, trouble,
         coalesce(incidents.id, '') AS incident, coalesce({_TITLE}, incidents.class, '') AS title,
         coalesce(incidents.node, '') AS training_node,
         {_AUDIENCE} AS audience, coalesce({_of_incident("retry.verdict")}, '') AS retry,
         coalesce({_of_incident("retry.reason")}, '') AS retry_reason,
         coalesce((SELECT coalesce('exit ' || nullif(json_extract(value, '$.outcome.exit_code'), 0),
                                   json_extract(value, '$.outcome.reason'))
                   FROM json_each(CAST(jobs.record AS TEXT), '$.endings')
                   WHERE json_extract(value, '$.outcome.result') = 'failure'), '') AS outcome,
         coalesce(incidents.time, (SELECT max(json_extract(value, '$.condition.time'))
                                   FROM json_each(CAST(jobs.record AS TEXT), '$.conditions.all')
                                   WHERE json_extract(value, '$.condition.kind') = trouble),
                  json_extract(CAST(jobs.record AS TEXT), '$.progress.time'), last_time) AS began
  FROM (SELECT json_extract(chosen, '$[0]') AS run, json_extract(chosen, '$[1]') AS trouble
        FROM {_chosen("trouble")}) CROSS JOIN jobs ON jobs.id = run
  LEFT JOIN incidents ON trouble = 'failed' AND incidents.id = (
    SELECT id FROM incidents WHERE job_id = run AND reported_at IS NOT NULL ORDER BY time DESC LIMIT 1)
  LEFT JOIN classes ON classes.id = incidents.class"""


def _incidents(*kinds: str) -> str:
    return f"""
  SELECT kind, incidents.id AS incident, jobs.namespace AS training_namespace, name AS training_job,
         node AS training_node, incidents.class, incidents.category, incidents.blame, time, reported_at,
         CASE WHEN {_of_incident("only_symptoms")} THEN 'true' ELSE 'false' END AS only_symptoms,
         gpu_hours_lost, jobs.owner, fault, coalesce({_TITLE}, incidents.class) AS title,
         {_AUDIENCE} AS audience, coalesce({_of_incident("retry.verdict")}, '') AS retry,
         substr(coalesce(job_classes.template, classes.template, ''), 1, {TEMPLATE_LIMIT} * :templates)
           AS template
  FROM {_chosen(*kinds)} CROSS JOIN incidents ON incidents.id = chosen
  CROSS JOIN jobs ON jobs.id = incidents.job_id
  LEFT JOIN job_classes USING (job_id, class)
  LEFT JOIN classes ON classes.id = incidents.class"""  # A cause in the kernel's log is not among the job's.


def _triples(parameter: str, *columns: str) -> str:
    fields = ", ".join(f"json_extract(value, '$[{n}]') AS {column}" for n, column in enumerate(columns))
    return f"SELECT {fields} FROM json_each(:{parameter})"


LEDGER_VIEWS = f"""
names AS (SELECT *, namespace AS training_namespace, name AS training_job FROM series),

latest_jobs AS (
  SELECT series.namespace AS training_namespace, series.name AS training_job, state
  FROM series CROSS JOIN jobs ON jobs.rowid = {LATEST_RUN}
  WHERE json_extract(CAST(record AS TEXT), '$.kernel') IS NULL),

shown_progress AS (
  SELECT series.namespace AS training_namespace, series.name AS training_job, owner, goodput,
         json_extract(CAST(record AS TEXT), '$.progress') AS progress
  FROM {_chosen("progress")} CROSS JOIN series ON series.id = chosen
  CROSS JOIN jobs ON jobs.rowid = {LATEST_RUN}),

troubled_jobs AS ({_troubled_jobs("stalled", "nan_logged")}),
conditions AS (SELECT *, problem AS condition FROM ({_troubled_jobs(*get_args(ConditionKind))})),
troubles AS ({_TROUBLES}),
costs AS (
  SELECT json_extract(chosen, '$[0]') AS grouped_by, json_extract(chosen, '$[1]') AS name,
         json_extract(chosen, '$[2]') AS lost FROM {_chosen("cost")}),
failures AS ({_incidents("failed")}),
shown_incidents AS ({_incidents("latest_incident", "earlier_incident")}),
all_incidents AS (
  SELECT incidents.id AS incident, jobs.namespace AS training_namespace, name AS training_job,
         jobs.owner, class, variant, fault
  FROM (SELECT DISTINCT chosen FROM {_chosen("failed", "latest_incident", "earlier_incident")})
  CROSS JOIN incidents ON incidents.id = chosen CROSS JOIN jobs ON jobs.id = job_id),

faulty_nodes AS (
  SELECT node AS training_node, class, fault_at FROM {_chosen("node_fault")}
  CROSS JOIN node_alerts ON node = json_extract(chosen, '$[0]') AND class = json_extract(chosen, '$[1]')),

shown_classes AS (
  SELECT id AS class, category, severity, blame, coalesce({_TITLE}, id) AS title, advice, by_rule,
         CASE WHEN by_rule OR learned THEN 'true' ELSE 'false' END AS known,
         substr(template, 1, {TEMPLATE_LIMIT} * :templates) AS template,
         first_seen, last_seen, has_failed, new_at, returned_at, absent_seconds, is_secondary,
         {STATUS} AS status, {IS_IN_INBOX} AS is_in_inbox,
         coalesce((SELECT status_at FROM triage WHERE class = id), 0) AS status_at
  FROM {_chosen("new_class", "class")} CROSS JOIN classes ON id = chosen),

summaries AS ({_triples("summaries", "problem", "class", "count")}),
shed AS ({_triples("shed", "what", "setting", "count")})
"""
