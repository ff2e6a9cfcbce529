name: lapping
description: Review a pull request with the settings of its base branch, and keep one comment on it up to date.

inputs:
  fail-on:
    description: The lowest severity of an open finding that fails the job. One of critical, major, minor and nit.
    default: major
  stages:
    description: The stages, separated by commas, in place of those in the settings.
    default: ""
  trust-receipts:
    description: Whether to call no model when a receipt covers every commit. A receipt is the author's claim.
    default: "false"
  comment:
    description: Whether to post the report as a comment. It needs the permission to write to pull requests.
    default: "true"
  sarif:
    description: Whether to upload the findings to code scanning. It needs the permission to write security events.
    default: "true"
  token:
    description: The token that fetches the commits and posts the comment. No reviewer is given it.
    default: ${{ github.token }}

outputs:
  verdict:
    description: One of pass, empty, findings, incomplete, paused, mutated and error.
    value: ${{ steps.publish.outputs.verdict }}
  reviewed-by:
    description: What the verdict rests on. One of model, receipts, rules and nothing.
    value: ${{ steps.publish.outputs.reviewed-by }}
  reports:
    description: The folder that holds report.md, and report.json, report.html and report.sarif if a review ran.
    value: ${{ steps.publish.outputs.reports }}

runs:
  using: composite
  steps:
    - name: Fetch the pull request
      id: prepare
      shell: bash
      run: node "$GITHUB_ACTION_PATH/action/prepare.mjs"
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_TRUST_RECEIPTS: ${{ inputs.trust-receipts }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_SARIF: ${{ inputs.sarif }}

    # The reviewers' keys are in the environment of every step, so no dependency gets to run an install script.
    - name: Build lapping
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        npm ci --include=dev --ignore-scripts --no-audit --no-fund
        npm run build

    - name: Restore the cached answers
      if: steps.prepare.outputs.cache != ''
      continue-on-error: true
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.prepare.outputs.cache }}
        key: lapping-${{ github.event.pull_request.number }}-${{ steps.prepare.outputs.cache-id }}
        restore-keys: lapping-${{ github.event.pull_request.number }}-

    # The one step that starts agents. It has no token.
    - name: Review
      id: review
      shell: bash
      run: node "$GITHUB_ACTION_PATH/action/review.mjs"
      env:
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_STAGES: ${{ inputs.stages }}
        INPUT_TRUST_RECEIPTS: ${{ inputs.trust-receipts }}
        INPUT_TOKEN_HOLDERS: ${{ steps.prepare.outputs.token-holders }}

    - name: Save the cached answers
      if: steps.review.outputs.has-new-answers == 'true'
      continue-on-error: true
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.prepare.outputs.cache }}
        key: lapping-${{ github.event.pull_request.number }}-${{ steps.prepare.outputs.cache-id }}

    - name: Upload the findings to code scanning
      id: upload
      if: inputs.sarif == 'true' && steps.review.outputs.sarif != ''
      continue-on-error: true
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.review.outputs.sarif }}
        checkout_path: ${{ steps.prepare.outputs.head-checkout }}
        ref: refs/pull/${{ github.event.pull_request.number }}/head
        sha: ${{ github.event.pull_request.head.sha }}
        category: lapping

    # Also after a failure, so that the comment on an earlier commit does not stay as the last word.
    - name: Report
      id: publish
      if: ${{ !cancelled() }}
      shell: bash
      run: node "$GITHUB_ACTION_PATH/action/publish.mjs"
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_UPLOAD_OUTCOME: ${{ steps.upload.outcome }}
