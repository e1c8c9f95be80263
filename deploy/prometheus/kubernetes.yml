# The job to add to a Prometheus in the cluster. The name's second part is the namespace.
scrape_configs:
  - job_name: slotstream
    scrape_interval: 15s
    dns_sd_configs:
      - {names: [slotstream-pods.slotstream.svc.cluster.local], type: A, port: 8000}
