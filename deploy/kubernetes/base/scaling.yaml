apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: slotstream
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: slotstream}
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    # A pod that goes closes its streams, so they go one at a time.
    scaleDown:
      policies: [{type: Pods, value: 1, periodSeconds: 120}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: slotstream
spec:
  maxUnavailable: 1
  # While Redis is away no pod is ready, which must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: slotstream}
