apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: inquest
spec:
  version: "@VERSION@"
  homepage: https://github.com/inquest/inquest
  shortDescription: Find the root cause of a failed install or test
  description: |
    Captures a cluster after a test, on a pass and on a failure, and names the
    release that stalled, its first failure and its cause. It knows Flux,
    Argo CD, Helm and plain Kubernetes, and only reads.
    Try it with: kubectl inquest demo
  # make dist adds each archive and its checksum.
  platforms:
