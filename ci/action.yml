# The GitHub Action; see docs/ci.md. Inputs reach the scripts through env, and are never part of a shell line.
name: profgate
description: Fail a pull request that makes the program slower, and say where.

inputs:
  record:
    description: In place of the policy's [benchmark] sections, a shell command that writes one profile to {out}.
    default: ""
  build:
    description: With record, a shell command that builds one side.
    default: ""
  mode:
    description: turns runs profgate check on base and head; store compares with the records on the data branch.
    default: "turns"
  runs:
    description: Runs a side. With turns, the most that are made; with store, 5 unless given.
    default: ""
  profiles:
    description: With store, in place of record, a file, folder or glob of runs that were recorded earlier.
    default: ""
  suite:
    description: Names the comment, the artifact and the series of records. Give each workload its own.
    default: "default"
  config:
    description: The policy, if it is not the nearest profgate.ini.
    default: ""
  args:
    description: More options for profgate, split into words as a shell would, with nothing expanded.
    default: ""
  working-directory:
    description: The folder of the checkout in which everything runs.
    default: "."
  main-branch:
    description: The branch whose commits are recorded, if it is not the default branch.
    default: ""
  data-branch:
    description: The branch that holds the store.
    default: "profgate-data"
  first-run:
    description: pass or fail, for a change that has nothing to be compared with yet.
    default: "fail"
  comment:
    description: true keeps one comment up to date; false writes none.
    default: "true"
  program:
    description: An installed profgate, by name or path. Without it, profgate is built from source.
    default: ""
  token:
    description: For fetching, for the comment and for pushing to the data branch.
    default: ${{ github.token }}

outputs:
  verdict:
    description: pass, fail, inconclusive, error, recorded or skipped.
    value: ${{ steps.gate.outputs.verdict }}
  status:
    description: profgate's exit status, 0 to 3.
    value: ${{ steps.gate.outputs.status }}
  reports:
    description: The folder that holds the reports.
    value: ${{ steps.gate.outputs.reports }}
  html:
    description: The path of the HTML report, if there is one.
    value: ${{ steps.gate.outputs.html }}
  markdown:
    description: The path of the Markdown report.
    value: ${{ steps.gate.outputs.markdown }}
  json:
    description: The path of the JSON report, if there is one.
    value: ${{ steps.gate.outputs.json }}
  junit:
    description: The path of the JUnit report, if there is one.
    value: ${{ steps.gate.outputs.junit }}
  runs:
    description: The folder of the runs that were recorded. They are not uploaded.
    value: ${{ steps.gate.outputs.runs }}
  report-url:
    description: Where the uploaded reports can be downloaded.
    value: ${{ steps.upload.outputs.artifact-url }}

runs:
  using: composite
  steps:
    # Only this step can fail the Action.
    - id: gate
      name: Gate
      shell: bash
      run: python3 -B "$GITHUB_ACTION_PATH/scripts/gate.py"
      env:
        PROFGATE_RECORD: ${{ inputs.record }}
        PROFGATE_BUILD: ${{ inputs.build }}
        PROFGATE_MODE: ${{ inputs.mode }}
        PROFGATE_RUNS: ${{ inputs.runs }}
        PROFGATE_PROFILES: ${{ inputs.profiles }}
        PROFGATE_SUITE: ${{ inputs.suite }}
        PROFGATE_CONFIG: ${{ inputs.config }}
        PROFGATE_ARGS: ${{ inputs.args }}
        PROFGATE_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        PROFGATE_MAIN_BRANCH: ${{ inputs.main-branch }}
        PROFGATE_DATA_BRANCH: ${{ inputs.data-branch }}
        PROFGATE_FIRST_RUN: ${{ inputs.first-run }}
        PROFGATE_COMMENT: ${{ inputs.comment }}
        PROFGATE_PROGRAM: ${{ inputs.program }}
        PROFGATE_TOKEN: ${{ inputs.token }}

    - id: upload
      name: Upload the reports
      if: ${{ !cancelled() && steps.gate.outputs.html != '' }}
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: profgate-${{ steps.gate.outputs.suite }}
        path: ${{ steps.gate.outputs.reports }}
        overwrite: true

    - id: publish
      name: Write the summary and the comment
      if: ${{ !cancelled() && steps.gate.outputs.markdown != '' }}
      continue-on-error: true
      shell: bash
      run: python3 -B "$GITHUB_ACTION_PATH/scripts/publish.py"
      env:
        PROFGATE_SUITE: ${{ inputs.suite }}
        PROFGATE_COMMENT: ${{ inputs.comment }}
        PROFGATE_TOKEN: ${{ inputs.token }}
        PROFGATE_REPORT_URL: ${{ steps.upload.outputs.artifact-url }}
