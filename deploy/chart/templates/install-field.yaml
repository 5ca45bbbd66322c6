{{- define "deadwood.hook" -}}
name: deadwood-install-field
labels:
  app.kubernetes.io/name: deadwood-install-field
annotations:
  helm.sh/hook: pre-install,pre-upgrade
  helm.sh/hook-weight: {{ quote . }}
  # The right to change Karpenter's CRDs lasts only while the Job runs.
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
{{- end }}
{{- if .Values.installField }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "deadwood.hook" 0 | nindent 2 }}
  namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- include "deadwood.hook" 0 | nindent 2 }}
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [nodepools.karpenter.sh, nodeclaims.karpenter.sh]
    verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- include "deadwood.hook" 1 | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: deadwood-install-field
subjects:
  - kind: ServiceAccount
    name: deadwood-install-field
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: batch/v1
kind: Job
metadata: {{- include "deadwood.hook" 2 | nindent 2 }}
  namespace: {{ .Release.Namespace | quote }}
spec:
  backoffLimit: 2
  template:
    metadata:
      labels:
        app.kubernetes.io/name: deadwood-install-field
    spec:
      serviceAccountName: deadwood-install-field
      restartPolicy: Never
      {{- include "deadwood.pod" . | nindent 6 }}
      containers:
        - name: install-field
          {{- include "deadwood.container" . | nindent 10 }}
          args: [install-field]
{{- end }}
