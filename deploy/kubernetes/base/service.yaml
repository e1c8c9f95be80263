apiVersion: v1
kind: Service
metadata:
  name: slotstream
spec:
  type: ClusterIP
  selector: {app.kubernetes.io/name: slotstream}
  ports:
    - {name: http, port: 8000, targetPort: http}
---
# For Prometheus, which must reach each pod, and most of all one that is not ready.
apiVersion: v1
kind: Service
metadata:
  name: slotstream-pods
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: slotstream}
  ports:
    - {name: http, port: 8000, targetPort: http}
