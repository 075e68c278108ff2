image:
  # Required. No image is published: build deploy/Dockerfile and push it to your registry.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# A Secret of your own with the keys hub-token and api-token. Without one, the chart makes the tokens and
# keeps them across upgrades. Tools that only render the chart, such as Argo CD, need one.
existingSecret: ""

# Where people reach the page, for links in alerts, messages and dashboards. Default: the Ingress, else a port-forward.
pageUrl: ""

# Your own rule files, by name: --set-file 'rules.site\.yaml=site.yaml'.
rules: {}

# Direct messages from the hub: see docs/messages.md. URLs hold secrets, so they go in a Secret of your own.
notify:
  # Its keys become the hub's variables: TRAINTAIL_NOTIFY, or those that the routes name as url_env.
  existingSecret: ""
  routes: []

agent:
  enabled: true
  # Which pods are read. Each list is passed to the option select_namespace, select_label or select_annotation.
  select:
    namespaces: ["!kube-*", "!gpu-operator", "!monitoring"]
    labels: []
    annotations: []
    # Reads only pods that have an accelerator, belong to Kubeflow, JobSet, Volcano or KubeRay, have a container named
    # like `trainer`, or are labelled traintail/read=true. This keeps out web services, CronJobs and build pods.
    # With auto, it is on unless you choose the pods yourself: by an entry without ! above, or by the two values below.
    trainingOnly: auto
  # Agents run on every Linux node, since an MPIJob's launcher and a RayJob's submitter hold the job's log and have
  # no GPU. With true, they run only on nodes that have one of the usual GPU labels, and miss such logs elsewhere.
  gpuNodesOnly: false
  # With a list, agents run only on nodes that have any of these labels. An empty list means every node.
  # gpuNodeLabels: [example.com/gpu]
  # Learns from pod status how each trainer ended: exit codes, OOM kills, evictions and preemptions. This grants
  # list and watch on all pods, which exposes the literal values of their environment variables. Without it, agents
  # may only get a pod by its name, say so once, and judge jobs by their logs alone.
  podStatus: true
  # With podStatus: writes each failure's diagnosis as an Event on its pod. This grants create on Events. Whoever
  # may read a namespace's Events then sees a few redacted lines of its logs.
  podEvents: true
  # Reads GPU faults (Xids) and OOM kills from /dev/kmsg. This makes the agent privileged.
  kernelLog: false
  podLogsPath: /var/log/pods
  # On the node, in a folder named after the release. It holds read positions and unsent batches.
  statePath: /var/lib/traintail
  nodeSelector: {}
  # Any taint: a node that was tainted for a bad GPU is the one to hear from.
  tolerations:
    - operator: Exists
  # An agent stays Pending on a node that is already full, unless its class lets it preempt a pod.
  priorityClassName: ""
  podAnnotations: {}
  # Root owns the pods' logs and the state folder on the node. Being their owner needs no capability.
  # Where SELinux enforces, add seLinuxOptions: {type: spc_t}.
  podSecurityContext:
    runAsUser: 0
    runAsGroup: 0
    seccompProfile: {type: RuntimeDefault}
  # More options of `traintail run`, as in its --config file.
  options: {}
  resources:
    requests: {cpu: 20m, memory: 128Mi}
    limits: {memory: 512Mi}

# Takes the logs that your own shipper sends: see docs/shippers.md. Turn the agents off then, or both read each log.
# It reads the namespaces in agent.select, and has the hub's storage class and security context.
receiver:
  enabled: false
  storageSize: 2Gi
  # A Secret with tls.crt, tls.key and ca.crt, valid for the receiver's Service.
  tlsSecret: ""
  nodeSelector: {}
  tolerations: []
  priorityClassName: ""
  podAnnotations: {}
  # More options of `traintail run`, as in its --config file.
  options: {}
  resources:
    requests: {cpu: 200m, memory: 256Mi}
    limits: {memory: 1Gi}

hub:
  storage:
    size: 5Gi
    # Block storage, not NFS: the ledger is SQLite. Default: the cluster's default class, which EKS lacks from 1.30.
    className: ""
    existingClaim: ""
  # A Secret with tls.crt, tls.key and ca.crt, valid for the Service's name with its namespace and .svc.
  tlsSecret: ""
  # Its keys become the hub's variables: those that the teams' tokens in options.tokens name as token_env.
  tokensSecret: ""
  nodeSelector: {}
  tolerations: []
  priorityClassName: ""
  podAnnotations: {}
  # Where the platform assigns users, as OpenShift does, set the three numbers to null.
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    # Or each start would open the ledger's files to the group.
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  # More options of `traintail hub`, as in its --config file.
  options: {}
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 1Gi}

monitoring:
  # PodMonitors, a ServiceMonitor and a PrometheusRule: true, false, or auto for where their kinds exist.
  operator: auto
  # kube-prometheus-stack only selects objects labelled `release:` with the name of its own release.
  labels:
    release: kube-prometheus-stack
  interval: 15s
  # With several releases under one Prometheus, leave these two and dashboards.enabled on in only one.
  alerts: true
  sidecars: true

dashboards:
  enabled: true
  labels:
    grafana_dashboard: "1"
  annotations: {}

ingress:
  enabled: false
  host: ""
  className: ""
  annotations: {}
  tlsSecret: ""

networkPolicy:
  enabled: false
  # The nodes' address ranges, such as 10.0.0.0/16. Most network plugins see a hostNetwork pod, which is common with
  # RDMA, as its node, so its sidecar cannot reach the hub without these. Agents do not need them.
  nodeCidrs: []
  # Who else may connect, as NetworkPolicy peers. The agents and other pods' sidecars may always reach the hub.
  # With a receiver, add your shipper's namespace.
  from:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
