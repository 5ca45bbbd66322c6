apiVersion: v1
kind: Service
metadata: {{- include "deadwood.metadata" (list .) | nindent 2 }}
spec:
  selector: {{- include "deadwood.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: {{ .Values.metricsPort }}
      targetPort: metrics
{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata: {{- include "deadwood.metadata" (list . .Values.serviceMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "deadwood.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
      # The label namespace is that of the evicted or reaped pod, not Deadwood's.
      honorLabels: true
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata: {{- include "deadwood.metadata" (list . .Values.prometheusRule.labels) | nindent 2 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata: {{- include "deadwood.metadata" (list . .Values.dashboard.labels) | nindent 2 }}
data:
  deadwood.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
