apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels: {{ toJson .Values.labels }}
spec:
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      terminationGracePeriodSeconds: 1
      volumes:
        - name: state
          emptyDir: {sizeLimit: {{ .Values.stateLimit }}}
      {{- with .Values.initScript }}
      initContainers:
        - name: prepare
          image: {{ $.Values.image }}
          command: [sh, -c, {{ toJson . }}]
          volumeMounts: [{name: state, mountPath: /state}]
      {{- end }}
      containers:
        - name: app
          image: {{ .Values.image }}
          command: [sh, -c, {{ toJson .Values.script }}]
          volumeMounts: [{name: state, mountPath: /state}]
          resources:
            requests: {cpu: 10m, memory: 8Mi}
          # The delay keeps a container that exits at once from ever counting as Ready.
          readinessProbe:
            exec: {command: ["true"]}
            initialDelaySeconds: 3
            periodSeconds: 3
            timeoutSeconds: 10
          envFrom:
            - secretRef: {name: {{ .Release.Name }}}
          env:
            - {name: DB_PASSWORD, value: {{ quote .Values.auth.password }}}
            {{- range $name, $value := .Values.env }}
            - {name: {{ $name }}, value: {{ quote $value }}}
            {{- end }}
