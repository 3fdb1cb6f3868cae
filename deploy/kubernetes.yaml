# Two copies of "rdelay transfer". Set the image, the pattern and the URL; see docs/sidecar.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: rdelay-transfer
spec:
  replicas: 2 # each transfers every queue, so either can go away
  selector:
    matchLabels: {app.kubernetes.io/name: rdelay-transfer}
  template:
    metadata:
      labels: {app.kubernetes.io/name: rdelay-transfer}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9736"
    spec:
      automountServiceAccountToken: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: rdelay-transfer}
      containers:
        - name: transfer
          image: rdelay:local
          args:
            - transfer
            - --match=tenant:*
            - --listen=:9736
            - --wait-for-redis
            - --json
            - --password-file=/secrets/password
          env:
            - {name: REDIS_URL, value: "redis://redis:6379"}
          ports:
            - {name: http, containerPort: 9736}
          # A restart does not help when Redis is away, so only readiness depends on Redis.
          livenessProbe:
            httpGet: {path: /livez, port: http}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          resources: # no CPU limit, since throttling makes items late
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 256Mi}
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: redis-password, mountPath: /secrets, readOnly: true}
      volumes:
        - name: redis-password
          secret: {secretName: rdelay-redis}
