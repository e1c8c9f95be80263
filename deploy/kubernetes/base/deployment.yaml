apiVersion: apps/v1
kind: Deployment
metadata:
  name: slotstream
spec:
  # No `replicas`: applying this again would undo the autoscaler's choice.
  selector:
    matchLabels: {app.kubernetes.io/name: slotstream}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  template:
    metadata:
      labels: {app.kubernetes.io/name: slotstream}
    spec:
      # The Service would otherwise set SLOTSTREAM_PORT=tcp://..., which the server reads as its own setting.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 35
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: slotstream}
      containers:
        - name: slotstream
          image: slotstream:cpu
          ports:
            - {name: http, containerPort: 8000}
          env:
            - name: SLOTSTREAM_API_KEYS
              valueFrom:
                secretKeyRef: {name: slotstream, key: api-keys}
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: slotstream, key: redis-password}
            - {name: SLOTSTREAM_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@slotstream-redis:6379"}
            # Requests keep coming after SIGTERM, until every proxy has learnt that the pod is going.
            - {name: SLOTSTREAM_DRAIN_DELAY, value: "5"}
            - {name: SLOTSTREAM_DRAIN_SECONDS, value: "20"}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          # Liveness leaves Redis out, since a restart would not mend it.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 3
            timeoutSeconds: 3
          # One worker uses one core. A CPU limit would only add throttling pauses to its turns.
          resources:
            requests: {cpu: "1", memory: 512Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
