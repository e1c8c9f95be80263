groups:
  - name: slotstream-service
    rules:
      - alert: SlotstreamDown
        expr: (sum(up{job="slotstream"}) or vector(0)) < 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No server answers.
      - alert: SlotstreamReplicaDown
        expr: up{job="slotstream"} < 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer."
      # Readiness checks count too, so this fires when no request reaches the servers any more.
      - alert: SlotstreamStoreFailing
        expr: sum(rate(slotstream_store_errors_total[1m])) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The session store is away, stalled or full. The server's log has the cause.
      - alert: SlotstreamErrors
        expr: sum(rate(slotstream_requests_total{status=~"5.."}[5m])) / sum(rate(slotstream_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests get a 5xx."
      - alert: SlotstreamOverloaded
        expr: sum(rate(slotstream_requests_total{outcome="overloaded"}[1m])) > 0
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: Requests are refused because a queue is full. Add replicas.
      - alert: SlotstreamSlowTurns
        expr: histogram_quantile(0.99, sum by (le) (rate(slotstream_request_seconds_bucket{route=~"turn|stream_commit"}[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One turn in a hundred takes over 100 ms. The dashboard shows in which stage.

  # The thresholds are starting points: set them a little above what your own traffic usually gives.
  - name: slotstream-models
    rules:
      - alert: SlotstreamLowConfidence
        expr: >-
          sum by (model) (increase(slotstream_low_confidence_turns_total[30m]))
          / (sum by (model) (increase(slotstream_turns_total[30m])) >= 100) > 0.3
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.model }} is in doubt after {{ $value | humanizePercentage }} of turns."
      - alert: SlotstreamUnknownWords
        expr: >-
          sum by (model) (increase(slotstream_unknown_words_total[30m]))
          / (sum by (model) (increase(slotstream_words_total[30m])) >= 500) > 0.2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.model }} does not know {{ $value | humanizePercentage }} of the words that it hears."
      # A session that moves between two versions of a model restarts its recurrent state each time.
      - alert: SlotstreamMixedModels
        expr: count by (model) (count by (model, fingerprint) (slotstream_model_info)) > 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Replicas serve different versions of {{ $labels.model }}. Is a rollout stuck?"
