image: registry.example.test/lab/busybox:1

# Reaches the container's environment, the rendered Secret and, by default, a logged URL.
auth:
  password: canary-not-a-real-secret-4471

# Shell scripts. Both containers share the emptyDir /state, which outlives their restarts.
script: |
  echo "connecting to postgres://app:$DB_PASSWORD@db.example.test:5432/app"
  while sleep 10; do echo "serving"; done
initScript: ""
stateLimit: 64Mi

# A Job is rendered when it has a script, and is a hook when it names one, such as pre-install.
job:
  script: ""
  hook: ""

# More for the container: plain variables, and variables from the Secret.
env: {}
sealed: {}

# Labels for top-level objects, where helm-controller puts its own.
labels: {}

# Further objects, rendered as given.
objects: []
