name: sdl delta
description: Indexes a commit and, on a pull request, reports what it changes and can break.

inputs:
  fail-on:
    description: "`breaking`, `high` or `medium`. Empty never fails the job."
    default: ""
  comment:
    description: Whether to keep one comment on the pull request up to date.
    default: "true"
  token:
    description: For the comment. It needs `pull-requests` write permission.
    default: ${{ github.token }}
  sdl:
    description: The path of an `sdl` binary. Empty builds the one that this action came with.
    default: ""
  artifact-name:
    description: The name of the artifact with the index and the reports.
    default: sdl-index

outputs:
  risk:
    description: "`low`, `medium` or `high`; empty outside a pull request."
    value: ${{ steps.report.outputs.risk }}

runs:
  using: composite
  steps:
    - name: Identify sdl
      id: identify
      shell: bash
      env:
        SDL: ${{ inputs.sdl }}
      run: '"$GITHUB_ACTION_PATH/identify"'

    - name: Restore sdl
      if: inputs.sdl == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/sdl-install
        key: sdl-binary-${{ runner.os }}-${{ runner.arch }}-${{ steps.identify.outputs.version }}

    - name: Install sdl
      if: inputs.sdl == ''
      shell: bash
      env:
        SDL: ${{ steps.identify.outputs.sdl }}
      run: '[ -x "$SDL" ] || cargo install --locked --path "$GITHUB_ACTION_PATH/../../.." --root "$RUNNER_TEMP/sdl-install"'

    - name: Fetch the commits to compare
      id: commits
      shell: bash
      env:
        BASE: ${{ github.event.pull_request.base.sha }}
        HEAD: ${{ github.event.pull_request.head.sha || github.sha }}
      run: '"$GITHUB_ACTION_PATH/fetch"'

    - name: Restore the base index
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/sdl/store
        key: sdl-index-${{ steps.identify.outputs.version }}-${{ steps.commits.outputs.base }}
        restore-keys: sdl-index-${{ steps.identify.outputs.version }}-

    - name: Build and report
      id: report
      shell: bash
      env:
        SDL: ${{ steps.identify.outputs.sdl }}
        BASE: ${{ steps.commits.outputs.base }}
        HEAD: ${{ steps.commits.outputs.head }}
      run: '"$GITHUB_ACTION_PATH/report"'

    # Only a branch's cache can be read by the pull requests against it.
    - name: Save the index
      if: github.event.pull_request.number == ''
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/sdl/store
        key: sdl-index-${{ steps.identify.outputs.version }}-${{ steps.commits.outputs.head }}

    - name: Publish the index
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ runner.temp }}/sdl

    - name: Comment
      if: github.event.pull_request.number != '' && inputs.comment == 'true'
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
      run: python3 "$GITHUB_ACTION_PATH/comment.py" "$RUNNER_TEMP/sdl/delta.md"

    - name: Gate
      if: github.event.pull_request.number != '' && inputs.fail-on != ''
      shell: bash
      env:
        SDL: ${{ steps.identify.outputs.sdl }}
        BASE: ${{ steps.commits.outputs.base }}
        HEAD: ${{ steps.commits.outputs.head }}
        GATE: ${{ inputs.fail-on }}
      run: '"$SDL" --store "$RUNNER_TEMP/sdl/store" delta "$BASE" "$HEAD" --fail-on "$GATE" >/dev/null'
