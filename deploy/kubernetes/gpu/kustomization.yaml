apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../base]
patches:
  - path: deployment.yaml
  - patch: '[{"op": "replace", "path": "/spec/maxReplicas", "value": 4}]'
    target: {kind: HorizontalPodAutoscaler}
