{{/*
No object's name follows the release's. Two releases would each elect a leader and keep a ledger; with fixed names,
Helm refuses the second.
*/}}
{{- define "deadwood.selector" -}}
app.kubernetes.io/name: deadwood
{{- end }}

{{- define "deadwood.labels" -}}
{{ include "deadwood.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* Takes the root context and any more labels. */}}
{{- define "deadwood.metadata" -}}
{{- $root := first . -}}
name: deadwood
namespace: {{ $root.Release.Namespace | quote }}
labels: {{- include "deadwood.labels" $root | nindent 2 }}
{{- range compact (rest .) }}
{{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
