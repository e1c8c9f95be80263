# For `promtool test rules`. Each alert fires on its own fault, and on nothing else.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 30s

tests:
  - name: a healthy service with callers' mistakes, a rollout and a quiet, doubtful model
    interval: 30s
    input_series:
      - {series: 'up{job="slotstream", instance="a"}', values: 1x120}
      - {series: 'up{job="slotstream", instance="b"}', values: 1x110 0x4 1x5}
      - {series: 'slotstream_requests_total{outcome="ok", status="200"}', values: 0+1000x120}
      - {series: 'slotstream_requests_total{outcome="turn_mismatch", status="409"}', values: 0+100x120}
      - {series: 'slotstream_requests_total{outcome="overloaded", status="503"}', values: 0x100 5x19}
      - {series: 'slotstream_store_errors_total{operation="read"}', values: 0x100 5x19}
      - {series: 'slotstream_request_seconds_bucket{route="turn", le="0.0025"}', values: 0+1000x120}
      - {series: 'slotstream_request_seconds_bucket{route="turn", le="1.0"}', values: 0+1000x120}
      - {series: 'slotstream_request_seconds_bucket{route="turn", le="+Inf"}', values: 0+1000x120}
      - {series: 'slotstream_request_seconds_bucket{route="track", le="0.0025"}', values: 0x120}
      - {series: 'slotstream_request_seconds_bucket{route="track", le="1.0"}', values: 0+100x120}
      - {series: 'slotstream_request_seconds_bucket{route="track", le="+Inf"}', values: 0+100x120}
      - {series: 'slotstream_turns_total{model="busy"}', values: 0+1000x120}
      - {series: 'slotstream_low_confidence_turns_total{model="busy"}', values: 0+100x120}
      - {series: 'slotstream_turns_total{model="quiet"}', values: 0+1x120}
      - {series: 'slotstream_low_confidence_turns_total{model="quiet"}', values: 0+1x120}
      - {series: 'slotstream_words_total{model="quiet"}', values: 0+5x120}
      - {series: 'slotstream_unknown_words_total{model="quiet"}', values: 0+5x120}
      - {series: 'slotstream_model_info{model="busy", fingerprint="1", instance="a"}', values: 1x120}
      - {series: 'slotstream_model_info{model="busy", fingerprint="1", instance="b"}', values: 1x120}
      - {series: 'slotstream_model_info{model="busy", fingerprint="2", instance="c"}', values: _x100 1x19}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: []}

  - name: no target is found at all
    alert_rule_test:
      - alertname: SlotstreamDown
        eval_time: 2m
        exp_alerts:
          - {exp_labels: {severity: critical}, exp_annotations: {summary: No server answers.}}

  - name: one of two servers is down
    interval: 1m
    input_series:
      - {series: 'up{job="slotstream", instance="a"}', values: 1x10}
      - {series: 'up{job="slotstream", instance="b"}', values: 0x10}
    alert_rule_test:
      - {alertname: SlotstreamDown, eval_time: 6m, exp_alerts: []}
      - alertname: SlotstreamReplicaDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, job: slotstream, instance: b}
            exp_annotations: {summary: b does not answer.}

  - name: the store is away and no request arrives
    interval: 15s
    input_series:
      - {series: 'slotstream_store_errors_total{operation="check"}', values: 0+5x20}
    alert_rule_test:
      - alertname: SlotstreamStoreFailing
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "The session store is away, stalled or full. The server's log has the cause."}

  - name: too much load
    interval: 15s
    input_series:
      - {series: 'slotstream_requests_total{outcome="ok", status="200"}', values: 0+900x60}
      - {series: 'slotstream_requests_total{outcome="overloaded", status="503"}', values: 0+100x60}
      - {series: 'slotstream_request_seconds_bucket{route="turn", le="0.1"}', values: 0+950x60}
      - {series: 'slotstream_request_seconds_bucket{route="turn", le="0.25"}', values: 0+1000x60}
      - {series: 'slotstream_request_seconds_bucket{route="turn", le="+Inf"}', values: 0+1000x60}
    alert_rule_test:
      - alertname: SlotstreamErrors
        eval_time: 6m
        exp_alerts:
          - {exp_labels: {severity: critical}, exp_annotations: {summary: 10% of requests get a 5xx.}}
      - alertname: SlotstreamOverloaded
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Requests are refused because a queue is full. Add replicas.}
      - alertname: SlotstreamSlowTurns
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: One turn in a hundred takes over 100 ms. The dashboard shows in which stage.}

  - name: a model is out of its depth, and a rollout is stuck
    interval: 1m
    input_series:
      - {series: 'slotstream_turns_total{model="m"}', values: 0+100x40}
      - {series: 'slotstream_low_confidence_turns_total{model="m"}', values: 0+50x40}
      - {series: 'slotstream_words_total{model="m"}', values: 0+1000x40}
      - {series: 'slotstream_unknown_words_total{model="m"}', values: 0+250x40}
      - {series: 'slotstream_model_info{model="m", fingerprint="1"}', values: 1x40}
      - {series: 'slotstream_model_info{model="m", fingerprint="2"}', values: 1x40}
    alert_rule_test:
      - alertname: SlotstreamLowConfidence
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, model: m}
            exp_annotations: {summary: m is in doubt after 50% of turns.}
      - alertname: SlotstreamUnknownWords
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, model: m}
            exp_annotations: {summary: m does not know 25% of the words that it hears.}
      - alertname: SlotstreamMixedModels
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, model: m}
            exp_annotations: {summary: "Replicas serve different versions of m. Is a rollout stuck?"}
