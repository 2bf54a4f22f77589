apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}
  labels: {{ toJson .Values.labels }}
data:
  password: {{ b64enc .Values.auth.password }}
  {{- range $name, $value := .Values.sealed }}
  {{ $name }}: {{ b64enc $value }}
  {{- end }}
