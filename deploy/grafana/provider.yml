apiVersion: 1
providers:
  - name: slotstream
    type: file
    options: {path: /etc/grafana/dashboards}
