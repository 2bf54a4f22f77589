name: inquest
description: Record a Kubernetes e2e test, and put the root cause of its failure in the log, the annotations and the job summary.
branding:
  icon: search
  color: red

inputs:
  run:
    description: The test, as a bash script. Its exit status is the step's. Leave it out to report on what is already at `path`.
    default: ''
  path:
    description: The folder for the bundle. Without `run`, anything that `inquest analyze` reads.
    default: inquest-bundle
  baseline:
    description: A green run to compare with. Ignored if it does not exist.
    default: ''
  artifact:
    description: The name under which to upload the bundle of `run`, on a pass too. Empty uploads nothing.
    default: inquest-bundle
  history:
    description: Keep the verdicts of earlier runs in the Actions cache, to say whether a failure is new or flaky. 'false' turns that off.
    default: 'true'
  fail-on:
    description: Codes of roots or notes that fail the step although the test passed, such as `restarted,oom-killed`.
    default: ''

outputs:
  known:
    description: "'true' if there is a root or a failed test, and .inquest.yaml knows every one."
    value: ${{ steps.report.outputs.known }}
  flaky:
    description: "'true' if there is one, and every one is flaky by the history."
    value: ${{ steps.report.outputs.flaky }}
  known-or-flaky:
    description: "'true' if there is one, and every one is known or flaky, so that a retry may help."
    value: ${{ steps.report.outputs.known-or-flaky }}
  outcome:
    description: failed, healthy or inconclusive. Empty if there was nothing to read.
    value: ${{ steps.report.outputs.outcome }}

runs:
  using: composite
  steps:
    - name: Install inquest
      shell: bash
      env:
        INQUEST_REF: ${{ github.action_ref }}
        INQUEST_REPOSITORY: ${{ github.action_repository }}
      run: |
        "$GITHUB_ACTION_PATH/action/install" || echo "::warning::inquest could not be installed, so there will be no verdict"

    - name: Name this run
      id: names
      shell: bash
      env:
        INQUEST_ARTIFACT: ${{ inputs.artifact }}
      run: |
        "$GITHUB_ACTION_PATH/action/names" >>"$GITHUB_OUTPUT"

    # The cache's path is part of its identity, so it must be the same on every runner. The test does not see the folder.
    - name: Restore the history
      if: ${{ inputs.history == 'true' && steps.names.outputs.use == '1' }}
      continue-on-error: true
      uses: actions/cache/restore@v5
      with:
        path: .inquest-history
        key: ${{ steps.names.outputs.key }}
        restore-keys: ${{ steps.names.outputs.prefix }}

    - name: Move the history out of the workspace
      shell: bash
      env:
        INQUEST_HISTORY: ${{ steps.names.outputs.history }}
      run: |
        [[ ! -d .inquest-history ]] || mv .inquest-history "$INQUEST_HISTORY"

    - name: Run the test
      if: ${{ inputs.run != '' }}
      shell: bash
      env:
        INQUEST_RUN: ${{ inputs.run }}
        INQUEST_JOB: ${{ steps.names.outputs.job }}
        INQUEST_ATTEMPT: ${{ steps.names.outputs.attempt }}
        INQUEST_KEEPS_HISTORY: ${{ inputs.history }}
        INQUEST_HISTORY: ${{ steps.names.outputs.history }}
        INQUEST_PATH: ${{ inputs.path }}
      run: |
        script=(bash --noprofile --norc -eo pipefail -c "$INQUEST_RUN")
        command -v inquest >/dev/null || exec "${script[@]}"
        [[ $INQUEST_KEEPS_HISTORY == true && -d $INQUEST_HISTORY ]] || INQUEST_HISTORY=
        exec inquest run --out "${INQUEST_PATH:-inquest-bundle}" --history "$INQUEST_HISTORY" --keep-output --github-annotations -- "${script[@]}"

    - name: Report
      id: report
      if: ${{ always() }}
      shell: bash
      env:
        INQUEST_PATH: ${{ inputs.path }}
        INQUEST_KEEPS_HISTORY: ${{ inputs.history }}
        INQUEST_HISTORY: ${{ steps.names.outputs.history }}
        INQUEST_BASELINE: ${{ inputs.baseline }}
        INQUEST_FAIL_ON: ${{ inputs.fail-on }}
        INQUEST_RAN: ${{ inputs.run != '' }}
      run: |
        "$GITHUB_ACTION_PATH/action/report" || echo "::warning::inquest has no verdict to report"

    - name: Keep the history
      if: ${{ always() && steps.report.outputs.stored == 'true' }}
      continue-on-error: true
      uses: actions/cache/save@v5
      with:
        path: .inquest-history
        key: ${{ steps.names.outputs.key }}

    - name: Remove the history from the workspace
      if: ${{ always() && steps.report.outputs.stored == 'true' }}
      shell: bash
      run: |
        rm -r .inquest-history

    - name: Upload the bundle
      if: ${{ always() && inputs.run != '' && inputs.artifact != '' }}
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.names.outputs.artifact }}
        path: ${{ inputs.path || 'inquest-bundle' }}
        include-hidden-files: true

    - name: Apply fail-on
      if: ${{ inputs.fail-on != '' && steps.report.outputs.gate != 'passed' }}
      shell: bash
      run: |
        echo "::error::The run did not pass fail-on. The log of this action says why."
        exit 1
