# Add this exporter to the Collector, and to its pipeline for logs. Newer releases also call it `otlp_http`.
exporters:
  otlphttp/traintail:
    endpoint: http://traintail-receiver.traintail.svc:9877
    headers:
      Authorization: Bearer ${env:TRAINTAIL_HUB_TOKEN}
    # Several consumers may send a log's lines out of order, and by default it gives up after five minutes.
    sending_queue: {num_consumers: 1}
    retry_on_failure: {max_elapsed_time: 0}
