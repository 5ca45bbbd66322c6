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
