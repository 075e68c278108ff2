# Add this sink to Vector's configuration, with the name of your `kubernetes_logs` or `file` source.
sinks:
  traintail:
    type: http
    inputs: [kubernetes_logs]
    uri: http://traintail-receiver.traintail.svc:9877/api/v1/logs
    encoding: {codec: json}
    compression: gzip
    auth: {strategy: bearer, token: "${TRAINTAIL_HUB_TOKEN}"}
    # Parallel requests may bring a log's lines out of order.
    request: {concurrency: none}
