# Written by `traintail alerts`. Its options set the thresholds and links.
groups:
- name: traintail-classes
  rules:
  - record: class:traintail_error_last_seen:timestamp_seconds:exported
    expr: max by (class) (last_over_time(traintail_class_last_seen_timestamp_seconds[5m]) and last_over_time(traintail_class_new_timestamp_seconds[5m]))
  - record: class:traintail_error_last_seen:timestamp_seconds
    expr: |-
      class:traintail_error_last_seen:timestamp_seconds:exported > (max by (class) (last_over_time(class:traintail_error_last_seen:timestamp_seconds[1h])) or max by (class) (last_over_time(class:traintail_error_last_seen:timestamp_seconds:kept[7d])))
      or (max by (class) (last_over_time(class:traintail_error_last_seen:timestamp_seconds[1h])) or max by (class) (last_over_time(class:traintail_error_last_seen:timestamp_seconds:kept[7d]))) > time() - 7776000
      or class:traintail_error_last_seen:timestamp_seconds:exported
  - record: class:traintail_error_last_seen:timestamp_seconds:earlier
    expr: (max by (class) (last_over_time(class:traintail_error_last_seen:timestamp_seconds[1h] offset 15m)) or max by (class) (last_over_time(class:traintail_error_last_seen:timestamp_seconds:kept[7d] offset 15m)))
  - record: class:traintail_new_error:timestamp_seconds
    expr: |-
      (min by (class) (last_over_time(traintail_class_new_timestamp_seconds[20m])) > 0 > time() - 21600
        unless class:traintail_error_last_seen:timestamp_seconds:earlier)
      * on (class) group_left (category, blame) topk by (class) (1, group by (class, category, blame) (last_over_time(traintail_class_info[20m])))
  - record: class:traintail_error_returned:timestamp_seconds
    expr: |-
      max by (class) (last_over_time(traintail_class_returned_timestamp_seconds[20m]) > time() - 21600
        and last_over_time(traintail_class_absent_seconds[20m]) >= 604800)
      or max by (class) (last_over_time(traintail_class_new_timestamp_seconds[20m])) > 0 > time() - 21600 and class:traintail_error_last_seen:timestamp_seconds:earlier
  - alert: TraintailNewErrorClass
    expr: (class:traintail_new_error:timestamp_seconds{class!~"keyerror_[0-9a-f]{10}"} unless on (class) last_over_time(traintail_class_info{known="true"}[20m])) and on (class) last_over_time(traintail_recent_incident_reported_timestamp_seconds[20m])
    labels:
      severity: warning
      audience: triage
    annotations:
      summary: 'New error class {{ $labels.class }}{{ range printf `topk(1, last_over_time(traintail_class_info{class=%q}[20m]))` $labels.class | query }}{{ with .Labels.template }}: {{ . }}{{ end }}{{ end }}'
      description: A job logged an error that the cluster has never seen. If no rule knows it, it is for triage when it killed the job, and else for the digest. If a rule does, it is a fault of the cluster, and for the operators.
      evidence_url: http://127.0.0.1:9877/classes/{{ $labels.class | urlquery }}
      runbook: Open the class to see its example and its jobs. If it will recur, copy the suggested rule and give it a blame and advice. If it is harmless, give the rule the severity notice.
  - alert: TraintailNewErrorClass
    expr: class:traintail_new_error:timestamp_seconds{class!~"keyerror_[0-9a-f]{10}"} unless on (class) last_over_time(traintail_class_info{known="true"}[20m]) unless on (class) (last_over_time(traintail_recent_incident_reported_timestamp_seconds[20m]) or last_over_time(traintail_class_secondary_info[20m]))
    for: 30s
    labels:
      severity: warning
      audience: digest
    annotations:
      summary: 'New error class {{ $labels.class }}{{ range printf `topk(1, last_over_time(traintail_class_info{class=%q}[20m]))` $labels.class | query }}{{ with .Labels.template }}: {{ . }}{{ end }}{{ end }}'
      description: A job logged an error that the cluster has never seen. If no rule knows it, it is for triage when it killed the job, and else for the digest. If a rule does, it is a fault of the cluster, and for the operators.
      evidence_url: http://127.0.0.1:9877/classes/{{ $labels.class | urlquery }}
      runbook: Open the class to see its example and its jobs. If it will recur, copy the suggested rule and give it a blame and advice. If it is harmless, give the rule the severity notice.
  - alert: TraintailNewErrorClass
    expr: class:traintail_new_error:timestamp_seconds and on (class) last_over_time(traintail_class_info{known="true", blame="infrastructure"}[20m])
    for: 30s
    labels:
      severity: warning
      audience: operators
    annotations:
      summary: 'New error class {{ $labels.class }}{{ range printf `topk(1, last_over_time(traintail_class_info{class=%q}[20m]))` $labels.class | query }}{{ with .Labels.template }}: {{ . }}{{ end }}{{ end }}'
      description: A job logged an error that the cluster has never seen. If no rule knows it, it is for triage when it killed the job, and else for the digest. If a rule does, it is a fault of the cluster, and for the operators.
      evidence_url: http://127.0.0.1:9877/classes/{{ $labels.class | urlquery }}
      runbook: Open the class to see its example and its jobs. If it will recur, copy the suggested rule and give it a blame and advice. If it is harmless, give the rule the severity notice.
  - alert: TraintailErrorClassReturned
    expr: |-
      (class:traintail_error_returned:timestamp_seconds
        unless class:traintail_error_last_seen:timestamp_seconds:earlier > time() - 604800)
      * on (class) group_left (category, blame) topk by (class) (1, group by (class, category, blame) (last_over_time(traintail_class_info[20m])))
    labels:
      severity: warning
      audience: digest
    annotations:
      summary: 'Error class {{ $labels.class }} is back after 7d or more{{ range printf `topk(1, last_over_time(traintail_class_info{class=%q}[20m]))` $labels.class | query }}{{ with .Labels.template }}: {{ . }}{{ end }}{{ end }}'
      description: An error is back, unseen for 7d (`--long-absence`).
      evidence_url: http://127.0.0.1:9877/classes/{{ $labels.class | urlquery }}
      runbook: 'Look for a fix that was undone: an old image, a reverted commit, a repaired node put back.'
  - alert: TraintailClassRegressed
    expr: |-
      max by (class) (last_over_time(traintail_class_regressed_timestamp_seconds[20m]))
      > time() - 900
    labels:
      severity: warning
      audience: triage
    annotations:
      summary: 'Error class {{ $labels.class }} was resolved, and has happened again{{ range printf `topk(1, last_over_time(traintail_class_info{class=%q}[20m]))` $labels.class | query }}{{ with .Labels.template }}: {{ . }}{{ end }}{{ end }}'
      description: A class that someone had marked as resolved has been logged since.
      evidence_url: http://127.0.0.1:9877/classes/{{ $labels.class | urlquery }}
      runbook: Open the class for its note and its latest job. The fix may not have reached every job.
- name: traintail-class-memory
  interval: 15m
  rules:
  - record: class:traintail_error_last_seen:timestamp_seconds:kept
    expr: max by (class) (last_over_time(class:traintail_error_last_seen:timestamp_seconds[20m]))
- name: traintail-failures
  rules:
  - record: incident:traintail_recent_incident:info
    expr: |-
      topk by (training_namespace, training_job, incident, class) (1, group by (training_namespace, training_job, incident, class, owner, variant, fault) (last_over_time(traintail_recent_incident_info[1d])))
      or on (training_namespace, training_job, incident, class) topk by (training_namespace, training_job, incident, class) (1,
        label_replace(group by (training_namespace, training_job, incident, class, category) (last_over_time(traintail_recent_incident_reported_timestamp_seconds[1d])), "fault", "node", "category", "hardware"))
  - record: instance:traintail_latest_incident_reported:timestamp_seconds
    expr: |-
      topk without (incident, fault, training_node, class, category, blame, only_symptoms, template) (1,
      (traintail_recent_incident_reported_timestamp_seconds
        or ignoring (incident, training_node, class, category, blame, only_symptoms, template) last_over_time(traintail_recent_incident_reported_timestamp_seconds[1h]))
      * on (training_namespace, training_job, incident, class) group_left (owner, fault) incident:traintail_recent_incident:info
      ) > time() - 3600
  - record: instance:traintail_latest_incident_reported:timestamp_seconds:chosen
    expr: |-
      topk by (training_namespace, training_job, owner) (1, instance:traintail_latest_incident_reported:timestamp_seconds{only_symptoms="false", blame!="scheduler"})
      or on (training_namespace, training_job, owner) bottomk by (training_namespace, training_job, owner) (1, instance:traintail_latest_incident_reported:timestamp_seconds{only_symptoms="false"})
      or on (training_namespace, training_job, owner) bottomk by (training_namespace, training_job, owner) (1, instance:traintail_latest_incident_reported:timestamp_seconds)
  - record: training_job:traintail_failure_reported:timestamp_seconds
    expr: max by (training_namespace, training_job, owner, training_node, class, category, blame, fault) (instance:traintail_latest_incident_reported:timestamp_seconds:chosen) > time() - 930
  - alert: TraintailJobFailed
    expr: max by (training_namespace, training_job, owner, class, category, blame) (training_job:traintail_failure_reported:timestamp_seconds{fault!="node"})
    for: 30s
    labels:
      severity: critical
      audience: owner
    annotations:
      summary: '{{ with $labels.training_namespace }}{{ . }}/{{ end }}{{ $labels.training_job }} failed with {{ $labels.class }}{{ range printf `topk(1, last_over_time(traintail_recent_incident_reported_timestamp_seconds{training_namespace=%q, training_job=%q, class=%q}[20m]))` $labels.training_namespace $labels.training_job $labels.class | query }}{{ with .Labels.template }}: {{ . }}{{ end }}{{ end }}'
      description: A job died. The labels `class` and `blame` hold the cause, and who should act. It is for the operators if the cause is a fault of a node, and else for the owner. If later evidence corrects the cause, the alert is replaced by one with the new labels.
      evidence_url: http://127.0.0.1:9877/incidents?namespace={{ $labels.training_namespace | urlquery }}&job={{ $labels.training_job | urlquery }}{{ with $labels.owner }}&owner={{ . | urlquery }}{{ end }}
      runbook: 'Open the incident for the traceback, rank, node and advice. Blame `unknown` with only symptoms means that the cause is in no log read: look at the suspect ranks and their nodes.'
  - alert: TraintailJobFailed
    expr: max by (training_namespace, training_job, owner, class, category, blame, training_node) (training_job:traintail_failure_reported:timestamp_seconds{fault="node"})
    for: 30s
    labels:
      severity: critical
      audience: operators
    annotations:
      summary: '{{ with $labels.training_namespace }}{{ . }}/{{ end }}{{ $labels.training_job }} failed with {{ $labels.class }}{{ range printf `topk(1, last_over_time(traintail_recent_incident_reported_timestamp_seconds{training_namespace=%q, training_job=%q, class=%q}[20m]))` $labels.training_namespace $labels.training_job $labels.class | query }}{{ with .Labels.template }}: {{ . }}{{ end }}{{ end }}'
      description: A job died. The labels `class` and `blame` hold the cause, and who should act. It is for the operators if the cause is a fault of a node, and else for the owner. If later evidence corrects the cause, the alert is replaced by one with the new labels.
      evidence_url: http://127.0.0.1:9877/incidents?namespace={{ $labels.training_namespace | urlquery }}&job={{ $labels.training_job | urlquery }}{{ with $labels.owner }}&owner={{ . | urlquery }}{{ end }}
      runbook: 'Open the incident for the traceback, rank, node and advice. Blame `unknown` with only symptoms means that the cause is in no log read: look at the suspect ranks and their nodes.'
  - alert: TraintailJobHitByNodeFault
    expr: max by (training_namespace, training_job, owner, class, category, blame) (training_job:traintail_failure_reported:timestamp_seconds{fault="node"})
    for: 30s
    labels:
      severity: warning
      audience: owner
    annotations:
      summary: '{{ with $labels.training_namespace }}{{ . }}/{{ end }}{{ $labels.training_job }} failed through a fault of its node, {{ $labels.class }}{{ range printf `topk(1, last_over_time(traintail_recent_incident_reported_timestamp_seconds{training_namespace=%q, training_job=%q, class=%q}[20m]))` $labels.training_namespace $labels.training_job $labels.class | query }}{{ with .Labels.template }}: {{ . }}{{ end }}{{ end }}'
      description: A job died, and the cause is the cluster's. The operators have their own alert.
      evidence_url: http://127.0.0.1:9877/incidents?namespace={{ $labels.training_namespace | urlquery }}&job={{ $labels.training_job | urlquery }}{{ with $labels.owner }}&owner={{ . | urlquery }}{{ end }}
      runbook: Submit the job again, on other nodes. Its code needs no change.
  - record: instance:traintail_reported:crash_loop_window
    expr: |-
      (last_over_time(traintail_recent_incident_reported_timestamp_seconds{blame!="scheduler"}[1h]) > time() - 3600)
      * on (training_namespace, training_job, incident, class) group_left (owner) incident:traintail_recent_incident:info
  - alert: TraintailCrashLoop
    expr: |-
      max by (training_namespace, training_job, owner) (count without (incident) (group without (training_node, class, category, blame, only_symptoms, template) (instance:traintail_reported:crash_loop_window))) >= 3
      or count by (training_namespace, training_job, owner) (count_values by (training_namespace, training_job, owner) ("slot", floor(instance:traintail_reported:crash_loop_window{only_symptoms="false"} / 120))) >= 3
    labels:
      severity: critical
      audience: owner
    annotations:
      summary: '{{ with $labels.training_namespace }}{{ . }}/{{ end }}{{ $labels.training_job }} failed {{ $value }} times in 1h{{ range printf `topk(1, last_over_time(traintail_recent_incident_reported_timestamp_seconds{training_namespace=%q, training_job=%q}[1h]))` $labels.training_namespace $labels.training_job | query }}{{ with .Labels.template }}: {{ . }}{{ end }}{{ end }}'
      description: Runs with one name failed 3 times within 1h (`--crash-loop-failures`, `--crash-loop-window`). Stops by the scheduler do not count.
      evidence_url: http://127.0.0.1:9877/incidents?namespace={{ $labels.training_namespace | urlquery }}&job={{ $labels.training_job | urlquery }}{{ with $labels.owner }}&owner={{ . | urlquery }}{{ end }}
      runbook: Suspend the job, since each attempt holds its GPUs. The same cause each time points to the code, the data or the checkpoint that it resumes from; varying causes point to a node.
  - record: incident:traintail_reported:spread_window
    expr: |-
      bottomk by (training_namespace, training_job, incident) (1,
        traintail_recent_incident_reported_timestamp_seconds{only_symptoms="false"}
        or on (training_namespace, training_job, incident) last_over_time(traintail_recent_incident_reported_timestamp_seconds{only_symptoms="false"}[30m])
        or on (training_namespace, training_job, incident) traintail_recent_incident_reported_timestamp_seconds
        or on (training_namespace, training_job, incident) last_over_time(traintail_recent_incident_reported_timestamp_seconds[30m])
      ) > time() - 1800
  - record: incident:traintail_reported:suspect_node_window
    expr: |-
      bottomk by (training_namespace, training_job, incident) (1,
        traintail_recent_incident_reported_timestamp_seconds{only_symptoms="false"}
        or on (training_namespace, training_job, incident) last_over_time(traintail_recent_incident_reported_timestamp_seconds{only_symptoms="false"}[1d])
        or on (training_namespace, training_job, incident) traintail_recent_incident_reported_timestamp_seconds
        or on (training_namespace, training_job, incident) last_over_time(traintail_recent_incident_reported_timestamp_seconds[1d])
      ) > time() - 86400
  - alert: TraintailClassSpreading
    expr: |-
      count by (class, variant, category, blame) (group by (training_namespace, training_job, owner, class, variant, category, blame) (
      (incident:traintail_reported:spread_window unless last_over_time(traintail_recent_incident_reported_timestamp_seconds{blame="scheduler"}[30m]))
      * on (training_namespace, training_job, incident, class) group_left (owner, variant) incident:traintail_recent_incident:info{fault!="shared"}
      )) >= 5
      unless on (class) last_over_time(traintail_class_status_info{status="muted"}[2m])
    labels:
      severity: critical
      audience: triage
    annotations:
      summary: '{{ $labels.class }} killed {{ $value }} jobs in 30m{{ range printf `topk(1, last_over_time(traintail_recent_incident_reported_timestamp_seconds{class=%q}[30m]) and on (incident) last_over_time(traintail_recent_incident_info{variant=%q}[30m]) or on () last_over_time(traintail_recent_incident_reported_timestamp_seconds{class=%q}[30m]))` $labels.class $labels.variant $labels.class | query }}{{ with .Labels.template }}: {{ . }}{{ end }}{{ end }}'
      description: One variant of a class was the cause of failure in 5 jobs within 30m (`--spread-jobs`, `--spread-window`). Stops by the scheduler do not count, and faults of shared storage have their own alert.
      evidence_url: http://127.0.0.1:9877/classes/{{ $labels.class | urlquery }}
      runbook: 'Look for what the jobs share: storage, the network, a base image, a data set or a service.'
  - record: class:traintail_shared_fault_jobs:max_of_one_owner
    expr: |-
      max by (class) (count by (class, owner) (group by (training_namespace, training_job, owner, class) ((incident:traintail_reported:spread_window)
      * on (training_namespace, training_job, incident, class) group_left (owner) incident:traintail_recent_incident:info{fault="shared", owner!=""})))
      or 0 * group by (class) (last_over_time(traintail_recent_incident_reported_timestamp_seconds[30m]))
  - alert: TraintailSharedFault
    expr: |-
      count by (class, category, blame) (group by (training_namespace, training_job, owner, class, category, blame) (
      (incident:traintail_reported:spread_window)
      * on (training_namespace, training_job, incident, class) group_left (owner, variant) incident:traintail_recent_incident:info{fault="shared"}
      )) >= 2
      != on (class) group_left () class:traintail_shared_fault_jobs:max_of_one_owner
    labels:
      severity: critical
      audience: operators
    annotations:
      summary: '{{ $labels.class }} killed {{ $value }} jobs in 30m{{ range printf `topk(1, last_over_time(traintail_recent_incident_reported_timestamp_seconds{class=%q}[30m]))` $labels.class | query }}{{ with .Labels.template }}: {{ . }}{{ end }}{{ end }}'
      description: Shared storage failed 2 jobs within 30m (`--shared-fault-jobs`, `--spread-window`). A user's quota does not count, and neither do jobs that all have one owner.
      evidence_url: http://127.0.0.1:9877/classes/{{ $labels.class | urlquery }}
      runbook: Open the incidents for the paths, and check that storage's free space, mounts and servers. Draining a node helps only if all of them were on its own disk.
  - alert: TraintailSuspectNode
    expr: |-
      count by (training_node) (group by (training_namespace, training_job, owner, training_node) (
      (incident:traintail_reported:suspect_node_window and last_over_time(traintail_recent_incident_reported_timestamp_seconds{blame="infrastructure", training_node!=""}[1d]))
      * on (training_namespace, training_job, incident, class) group_left (owner, variant) incident:traintail_recent_incident:info{fault="node"}
      )) >= 2
    labels:
      severity: critical
      audience: operators
      blame: infrastructure
    annotations:
      summary: '{{ $value }} jobs failed on {{ $labels.training_node }} in 1d{{ range printf `topk(1, last_over_time(traintail_recent_incident_reported_timestamp_seconds{training_node=%q, blame="infrastructure", category!~"storage|remote"}[1d]))` $labels.training_node | query }}{{ with .Labels.template }}: {{ . }}{{ end }}{{ end }}'
      description: A node's own faults, such as those of its GPUs or links, failed 2 jobs within 1d (`--suspect-node-jobs`, `--suspect-node-window`).
      evidence_url: http://127.0.0.1:9877/incidents?node={{ $labels.training_node | urlquery }}
      runbook: Drain the node, and run GPU and network diagnostics before it takes work again.
  - alert: TraintailMassFailure
    expr: |-
      sum by (problem) (traintail_summarized_problems{problem!="node_fault"})
      or max by (problem) (last_over_time(traintail_summarized_problems{problem!="node_fault"}[5m]))
    labels:
      severity: critical
      audience: triage
    annotations:
      summary: '{{ printf "%.0f" $value }} {{ if eq $labels.problem "failed" }}jobs failed{{ end }}{{ if eq $labels.problem "stalled" }}jobs are stalled{{ end }}{{ if eq $labels.problem "nan_loss" }}jobs logged a NaN loss{{ end }}{{ if eq $labels.problem "loss_spike" }}jobs have a loss spike{{ end }}{{ if eq $labels.problem "slow" }}jobs have slowed down{{ end }}{{ if eq $labels.problem "node_fault" }}nodes report a fault{{ end }}{{ if eq $labels.problem "new_class" }}error classes are new{{ end }}{{ range $place, $each := printf `sort_desc(sum by (class) (traintail_summarized_problems{problem=%q, class!=""}))` $labels.problem | query }}{{ if $place }},{{ else }}:{{ end }} {{ printf "%.0f" .Value }} with {{ .Labels.class }}{{ end }}'
      description: Within 15 minutes, more jobs, nodes or classes had a problem than can each get an alert. The label `problem` says which kind. Unrelated problems still get their own alerts.
      evidence_url: http://127.0.0.1:9877/{{ if eq $labels.problem "failed" }}incidents{{ end }}
      runbook: 'Look for what they share: an array, storage, the network or an image. The page lists them all. A higher `--max-series` gives more of them an alert of their own.'
  - alert: TraintailMassFailure
    expr: |-
      sum by (problem) (traintail_summarized_problems{problem="node_fault"})
      or max by (problem) (last_over_time(traintail_summarized_problems{problem="node_fault"}[5m]))
    labels:
      severity: critical
      audience: operators
    annotations:
      summary: '{{ printf "%.0f" $value }} {{ if eq $labels.problem "failed" }}jobs failed{{ end }}{{ if eq $labels.problem "stalled" }}jobs are stalled{{ end }}{{ if eq $labels.problem "nan_loss" }}jobs logged a NaN loss{{ end }}{{ if eq $labels.problem "loss_spike" }}jobs have a loss spike{{ end }}{{ if eq $labels.problem "slow" }}jobs have slowed down{{ end }}{{ if eq $labels.problem "node_fault" }}nodes report a fault{{ end }}{{ if eq $labels.problem "new_class" }}error classes are new{{ end }}{{ range $place, $each := printf `sort_desc(sum by (class) (traintail_summarized_problems{problem=%q, class!=""}))` $labels.problem | query }}{{ if $place }},{{ else }}:{{ end }} {{ printf "%.0f" .Value }} with {{ .Labels.class }}{{ end }}'
      description: Within 15 minutes, more jobs, nodes or classes had a problem than can each get an alert. The label `problem` says which kind. Unrelated problems still get their own alerts.
      evidence_url: http://127.0.0.1:9877/{{ if eq $labels.problem "failed" }}incidents{{ end }}
      runbook: 'Look for what they share: an array, storage, the network or an image. The page lists them all. A higher `--max-series` gives more of them an alert of their own.'
- name: traintail-silent-failures
  rules:
  - record: training_job:traintail_stalled:timestamp_seconds
    expr: |-
      max by (training_namespace, training_job) (traintail_job_stalled_timestamp_seconds or (last_over_time(traintail_job_stalled_timestamp_seconds[15m]) unless on (training_namespace, training_job) traintail_job_state))
      unless on (training_namespace, training_job) (traintail_job_last_progress_timestamp_seconds > time() - 300 unless traintail_job_stalled_timestamp_seconds)
  - alert: TraintailJobStalled
    expr: |-
      (training_job:traintail_stalled:timestamp_seconds)
      * on (training_namespace, training_job) group_right () (group by (training_namespace, training_job, owner) (traintail_job_problem_info{problem="stalled"} or on (training_namespace, training_job) last_over_time(traintail_job_problem_info{problem="stalled"}[15m]))
        or on (training_namespace, training_job) group by (training_namespace, training_job) (last_over_time(traintail_job_stalled_timestamp_seconds[15m])))
    labels:
      severity: critical
      audience: owner
    annotations:
      summary: '{{ with $labels.training_namespace }}{{ . }}/{{ end }}{{ $labels.training_job }} has stopped making progress'
      description: A job that has not ended has shown no progress for far longer than its own rhythm.
      evidence_url: http://127.0.0.1:9877/jobs?namespace={{ $labels.training_namespace | urlquery }}&name={{ $labels.training_job | urlquery }}{{ with $labels.owner }}&owner={{ . | urlquery }}{{ end }}
      runbook: 'Take stack dumps of its ranks (`py-spy dump`) and look for the one that is not in the collective. Then restart it from its checkpoint: it holds its GPUs until a timeout.'
  - alert: TraintailNanLoss
    expr: max by (training_namespace, training_job, owner) (traintail_job_condition{condition="nan_loss"} or (last_over_time(traintail_job_condition{condition="nan_loss"}[15m]) unless on (training_namespace, training_job) traintail_job_state))
    labels:
      severity: warning
      audience: owner
      blame: code
    annotations:
      summary: '{{ with $labels.training_namespace }}{{ . }}/{{ end }}{{ $labels.training_job }} logged a NaN or infinite loss'
      description: A job's loss or gradient has stayed NaN or infinite for more than a few skipped steps. The alert ends when the job recovers.
      evidence_url: http://127.0.0.1:9877/jobs?namespace={{ $labels.training_namespace | urlquery }}&name={{ $labels.training_job | urlquery }}{{ with $labels.owner }}&owner={{ . | urlquery }}{{ end }}
      runbook: The job may run on and learn nothing. Stop it, and resume from a checkpoint before the NaN with a lower learning rate, gradient clipping, or that batch left out.
  - alert: TraintailLossSpike
    expr: max by (training_namespace, training_job, owner) (traintail_job_condition{condition="loss_spike"} or (last_over_time(traintail_job_condition{condition="loss_spike"}[15m]) unless on (training_namespace, training_job) traintail_job_state))
    labels:
      severity: warning
      audience: owner
      blame: code
    annotations:
      summary: '{{ with $labels.training_namespace }}{{ . }}/{{ end }}{{ $labels.training_job }} has a loss far above its recent level'
      description: A job's loss has risen far above its own recent level, and stayed there. The alert ends when the job recovers.
      evidence_url: http://127.0.0.1:9877/jobs?namespace={{ $labels.training_namespace | urlquery }}&name={{ $labels.training_job | urlquery }}{{ with $labels.owner }}&owner={{ . | urlquery }}{{ end }}
      runbook: If the loss does not come back down soon, resume from a checkpoint before the spike with a lower learning rate or gradient clipping, and check the data that was read at that step.
  - alert: TraintailJobSlow
    expr: max by (training_namespace, training_job, owner) (traintail_job_condition{condition="slow"} or (last_over_time(traintail_job_condition{condition="slow"}[15m]) unless on (training_namespace, training_job) traintail_job_state))
    labels:
      severity: warning
      audience: owner
      blame: unknown
    annotations:
      summary: '{{ with $labels.training_namespace }}{{ . }}/{{ end }}{{ $labels.training_job }} has slowed down'
      description: A job's steps have taken far longer than its own usual time for some minutes. The alert ends when the job recovers.
      evidence_url: http://127.0.0.1:9877/jobs?namespace={{ $labels.training_namespace | urlquery }}&name={{ $labels.training_job | urlquery }}{{ with $labels.owner }}&owner={{ . | urlquery }}{{ end }}
      runbook: Look for a GPU that is hot or throttled, a slow link or file system, or another job on its nodes. Stack dumps of its ranks (`py-spy dump`) show what they wait for.
  - alert: TraintailNodeFault
    expr: |-
      max by (training_node, class) (last_over_time(traintail_node_fault_timestamp_seconds[15m])) > time() - 900
      unless on (class) last_over_time(traintail_class_status_info{status="muted"}[2m])
    labels:
      severity: critical
      audience: operators
      blame: infrastructure
    annotations:
      summary: '{{ $labels.training_node }} reports {{ $labels.class }}{{ range printf `topk(1, last_over_time(traintail_class_info{class=%q}[15m]))` $labels.class | query }}{{ with .Labels.template }}: {{ . }}{{ end }}{{ end }}'
      description: A node's kernel logged a hardware fault. Xids that an application causes do not count.
      evidence_url: http://127.0.0.1:9877/classes/{{ $labels.class | urlquery }}
      runbook: 'Cordon the node, and follow the class''s advice: reset the GPU, reboot, or call the vendor.'
- name: traintail-health
  rules:
  - alert: TraintailDown
    expr: count by (job) (up == 0 and max_over_time(up[5m]) == 0 and on (job, instance) (last_over_time(traintail_build_info[1h]) or last_over_time(instance:traintail_target:kept[7d])) or (group by (job) (last_over_time(traintail_hub_readers[6h])) unless on (job) last_over_time(up[5m])))
    labels:
      severity: critical
      audience: operators
      blame: traintail
    annotations:
      summary: traintail is down ({{ $value }} in {{ $labels.job }}{{ range printf `topk(1, (up == 0 and max_over_time(up[5m]) == 0 and on (job, instance) (last_over_time(traintail_build_info[1h]) or last_over_time(instance:traintail_target:kept[7d])) or (group by (job) (last_over_time(traintail_hub_readers[6h])) unless on (job) last_over_time(up[5m]))) and on (job) up{job=%q})` $labels.job | query }}{{ with .Labels.instance }}, such as {{ . }}{{ end }}{{ end }})
      description: A reader or hub has not answered a scrape for 5m (`--unhealthy-time`), or no hub is left among the targets. Failures page nobody meanwhile.
      evidence_url: http://127.0.0.1:9877/
      runbook: Read its output, and start it again with the same state. It then reads what it missed.
  - alert: TraintailStuck
    expr: count by (job) (traintail_heartbeat_timestamp_seconds == traintail_heartbeat_timestamp_seconds offset 5m or traintail_paused > 0 and min_over_time(traintail_paused[5m]) > 0 and traintail_paused offset 5m > 0 or traintail_stuck_paths > 0 and min_over_time(traintail_stuck_paths[5m]) > 0 and traintail_stuck_paths offset 5m > 0)
    labels:
      severity: critical
      audience: operators
      blame: traintail
    annotations:
      summary: traintail has stopped reading ({{ $value }} in {{ $labels.job }}{{ range printf `topk(1, (traintail_heartbeat_timestamp_seconds == traintail_heartbeat_timestamp_seconds offset 5m or traintail_paused > 0 and min_over_time(traintail_paused[5m]) > 0 and traintail_paused offset 5m > 0 or traintail_stuck_paths > 0 and min_over_time(traintail_stuck_paths[5m]) > 0 and traintail_stuck_paths offset 5m > 0) and on (job) up{job=%q})` $labels.job | query }}{{ with .Labels.instance }}, such as {{ . }}{{ end }}{{ end }})
      description: For 5m its main loop has not come round, its state could not be written, or a watched filesystem has not answered.
      evidence_url: http://127.0.0.1:9877/
      runbook: If `traintail_paused` is 1, free space for the state. If `traintail_stuck_paths` is above 0, mend the mount. Otherwise restart it.
  - alert: TraintailReaderSilent
    expr: count by (job) (group by (job, reader) ((traintail_hub_reader_silent_timestamp_seconds or (last_over_time(traintail_hub_reader_silent_timestamp_seconds[15m]) unless on (job) traintail_hub_readers)) > time() - 3600))
    for: 5m
    labels:
      severity: warning
      audience: operators
      blame: traintail
    annotations:
      summary: Readers went silent without a goodbye ({{ $value }} in {{ $labels.job }}{{ range printf `topk(1, last_over_time(traintail_hub_reader_silent_timestamp_seconds{job=%q}[15m]))` $labels.job | query }}{{ with .Labels.reader }}, such as {{ . }}{{ end }}{{ end }})
      description: Within the last hour, the hub stopped hearing from readers that had not shut down.
      evidence_url: http://127.0.0.1:9877/
      runbook: Check their nodes and their way to the hub. A node that dies takes its last lines with it.
  - alert: TraintailFallingBehind
    expr: count by (job) (traintail_unread_bytes >= traintail_unread_bytes offset 15m and min_over_time(traintail_unread_bytes[15m]) > 50000000)
    labels:
      severity: warning
      audience: operators
      blame: traintail
    annotations:
      summary: traintail is falling behind ({{ $value }} in {{ $labels.job }}{{ range printf `topk(1, (traintail_unread_bytes >= traintail_unread_bytes offset 15m and min_over_time(traintail_unread_bytes[15m]) > 50000000) and on (job) up{job=%q})` $labels.job | query }}{{ with .Labels.instance }}, such as {{ . }}{{ end }}{{ end }})
      description: Over 50,000,000 bytes (`--behind-bytes`) have been unread for 15m, and the amount is not shrinking.
      evidence_url: http://127.0.0.1:9877/
      runbook: Find the flooding job on the health dashboard. Exclude it, or give the reader more CPU.
  - alert: TraintailOutboxOld
    expr: count by (job) (traintail_outbox_oldest_age_seconds > 600)
    labels:
      severity: warning
      audience: operators
      blame: traintail
    annotations:
      summary: Readers cannot deliver to the hub ({{ $value }} in {{ $labels.job }}{{ range printf `topk(1, (traintail_outbox_oldest_age_seconds > 600) and on (job) up{job=%q})` $labels.job | query }}{{ with .Labels.instance }}, such as {{ . }}{{ end }}{{ end }})
      description: A batch has waited in a reader's outbox for 10m (`--outbox-age`).
      evidence_url: http://127.0.0.1:9877/
      runbook: Check the hub, and the readers' address, token and CA for it. Their output has the reason.
  - alert: TraintailMessagesWaiting
    expr: count by (job) (traintail_messages_oldest_age_seconds > 600)
    labels:
      severity: warning
      audience: operators
      blame: traintail
    annotations:
      summary: Direct messages cannot be delivered ({{ $value }} in {{ $labels.job }}{{ range printf `topk(1, (traintail_messages_oldest_age_seconds > 600) and on (job) up{job=%q})` $labels.job | query }}{{ with .Labels.instance }}, such as {{ . }}{{ end }}{{ end }})
      description: A direct message has waited for its receiver for 10m (`--outbox-age`).
      evidence_url: http://127.0.0.1:9877/
      runbook: traintail's output names the route. Check its receiver and its URL with `traintail notify`.
  - alert: TraintailClassOverflow
    expr: count by (job) (last_over_time(traintail_class_overflow_timestamp_seconds[15m]) > time() - 900)
    labels:
      severity: warning
      audience: operators
      blame: traintail
    annotations:
      summary: Messages fall into the class overflow ({{ $value }} in {{ $labels.job }}{{ range printf `topk(1, (last_over_time(traintail_class_overflow_timestamp_seconds[15m]) > time() - 900) and on (job) up{job=%q})` $labels.job | query }}{{ with .Labels.instance }}, such as {{ . }}{{ end }}{{ end }})
      description: A job or the cluster has too many unknown classes. A new error past the limit pages only if it ends a job.
      evidence_url: http://127.0.0.1:9877/
      runbook: Find the job with events of the class `overflow`, and write a rule for its varying message. Or raise `--max-classes-per-job` or `--max-classes`.
  - alert: TraintailSeriesOverflow
    expr: count by (job) (increase(traintail_series_overflow_total[15m] offset 1m) > 0 and increase(traintail_series_overflow_total[15m] offset 16m) > 0 and increase(traintail_series_overflow_total[15m] offset 31m) > 0)
    labels:
      severity: warning
      audience: operators
      blame: traintail
    annotations:
      summary: Jobs fall into the job overflow ({{ $value }} in {{ $labels.job }}{{ range printf `topk(1, (increase(traintail_series_overflow_total[15m] offset 1m) > 0 and increase(traintail_series_overflow_total[15m] offset 16m) > 0 and increase(traintail_series_overflow_total[15m] offset 31m) > 0) and on (job) up{job=%q})` $labels.job | query }}{{ with .Labels.instance }}, such as {{ . }}{{ end }}{{ end }})
      description: For over half an hour there has been no room for every job's counters. Dashboards lack those jobs, but their failures and stalls still page, and the page has their detail.
      evidence_url: http://127.0.0.1:9877/
      runbook: Raise `--max-series`, shorten `--series-retention`, or run a hub for each namespace.
  - alert: TraintailRulesBroken
    expr: count by (job) (traintail_rules_broken > 0 and min_over_time(traintail_rules_broken[5m]) > 0 and traintail_rules_broken offset 5m > 0)
    labels:
      severity: warning
      audience: operators
      blame: traintail
    annotations:
      summary: The rule files do not load ({{ $value }} in {{ $labels.job }}{{ range printf `topk(1, (traintail_rules_broken > 0 and min_over_time(traintail_rules_broken[5m]) > 0 and traintail_rules_broken offset 5m > 0) and on (job) up{job=%q})` $labels.job | query }}{{ with .Labels.instance }}, such as {{ . }}{{ end }}{{ end }})
      description: A changed rule file has a fault. The earlier rules still run, but the next start will fail.
      evidence_url: http://127.0.0.1:9877/
      runbook: 'Run `traintail rules test` on the files: it names the fault.'
- name: traintail-targets
  interval: 15m
  rules:
  - record: instance:traintail_target:kept
    expr: group by (job, instance) (last_over_time(traintail_build_info[20m]))
