# Add this output to Fluent Bit's pipeline, after its `kubernetes` filter if it has one.
pipeline:
  outputs:
    - name: http
      match: "*"
      host: traintail-receiver.traintail.svc
      port: 9877
      uri: /api/v1/logs
      format: json_lines
      compress: gzip
      header: Authorization Bearer ${TRAINTAIL_HUB_TOKEN}
      # By default it tries only once more, and several workers may send a log's lines out of order.
      retry_limit: no_limits
      workers: 1
