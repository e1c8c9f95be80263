# For Docker Compose. The rules and the dashboard rely on the job's name.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: slotstream
    dns_sd_configs:
      - {names: [tracker], type: A, port: 8000}
