apiVersion: apps/v1
kind: Deployment
metadata:
  name: slotstream
spec:
  # An extra pod would wait for a GPU that the cluster may not have.
  strategy:
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: slotstream
          # Set here and not by tag, so that it also wins when the base names a registry's image.
          image: slotstream:cuda
          resources:
            requests: {memory: 2Gi}
            limits: {memory: 4Gi, nvidia.com/gpu: 1}
