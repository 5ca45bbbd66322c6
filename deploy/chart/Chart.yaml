apiVersion: v2
name: deadwood
description: Node repair for Karpenter
version: 0.1.0
appVersion: 0.1.0
