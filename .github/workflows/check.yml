name: check
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  # The rest of .ci/run boots a cluster, which needs a machine of its own: see docs/contributing/testing.md.
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Install micromamba, which installs the linter
        run: |
          "$CONDA/bin/conda" create -y -q -p "$RUNNER_TEMP/mamba" --override-channels -c conda-forge micromamba
          echo "$RUNNER_TEMP/mamba/bin" >>"$GITHUB_PATH"
      - run: make lint vet
      - run: make test race

  post-mortem:
    strategy:
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Analyze, diff and triage recorded runs
        shell: bash
        run: |
          go install ./cmd/inquest
          red=fixtures/platform-cni-slow-pull/dump.tar.gz green=fixtures/platform-pass/dump.tar.gz
          inquest analyze "$red" | grep image-pull-slow
          inquest diff "$green" "$red" | grep image-pull-slow
          inquest triage "$green" "$red" | grep image-pull-slow
