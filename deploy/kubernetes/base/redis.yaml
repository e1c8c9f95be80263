# One Redis, which keeps sessions across restarts. For failover, use a Sentinel group or a cluster in its place.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: slotstream-redis
spec:
  serviceName: slotstream-redis
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: slotstream-redis}
  template:
    metadata:
      labels: {app.kubernetes.io/name: slotstream-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7.4.6-alpine
          args:
            - redis-server
            - --requirepass
            - $(REDISCLI_AUTH)
            - --appendonly
            - "yes"
            - --maxmemory
            - 1gb
            - --maxmemory-policy
            - noeviction
          env:
            - name: REDISCLI_AUTH
              valueFrom:
                secretKeyRef: {name: slotstream, key: redis-password}
          ports:
            - {name: redis, containerPort: 6379}
          readinessProbe:
            exec:
              command: [sh, -c, "redis-cli ping | grep -q PONG"]
            periodSeconds: 3
          livenessProbe:
            tcpSocket: {port: redis}
          # Rewriting the append-only file forks, which can double the memory in use.
          resources:
            requests: {cpu: 250m, memory: 1Gi}
            limits: {memory: 2560Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 8Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: slotstream-redis
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: slotstream-redis}
  ports:
    - {name: redis, port: 6379, targetPort: redis}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: slotstream-redis
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: slotstream-redis}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: slotstream}
      ports:
        - {port: redis}
