{{- if .Values.job.script }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-migrate
  labels: {{ toJson .Values.labels }}
  {{- with .Values.job.hook }}
  annotations: {helm.sh/hook: {{ . }}}
  {{- end }}
spec:
  backoffLimit: 1
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          image: {{ .Values.image }}
          command: [sh, -c, {{ toJson .Values.job.script }}]
{{- end }}
