# The GitLab template; see docs/ci.md. Inputs reach the scripts as variables, and are never part of a shell line.
spec:
  inputs:
    source:
      description: The git address of profgate's repository, from which the job takes the scripts and the program.
    ref:
      description: The branch, tag or commit to take from it.
      default: "HEAD"
    stage:
      description: The stage of the job. Name another only if the project's own tests run in merge request pipelines.
      default: ".post"
    record:
      description: In place of the policy's [benchmark] sections, a shell command that writes one profile to {out}.
      default: ""
    build:
      description: With record, a shell command that builds one side.
      default: ""
    mode:
      description: turns runs profgate check on base and head; store compares with the records on the data branch.
      default: "turns"
      options: ["turns", "store"]
    runs:
      description: Runs a side. With turns, the most that are made; with store, 5 unless given.
      default: ""
    profiles:
      description: With store, in place of record, a file, folder or glob of runs that were recorded earlier.
      default: ""
    suite:
      description: Names the comment, the artifact and the series of records. Give each workload its own.
      default: "default"
      regex: ^[A-Za-z0-9_+][A-Za-z0-9._+-]{0,99}$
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
      options: ["pass", "fail"]
    comment:
      description: true keeps one comment up to date; false writes none.
      default: "true"
      options: ["true", "false"]
    program:
      description: An installed profgate, by name or path. Without it, profgate is built from source.
      default: ""
---
"profgate-$[[ inputs.suite ]]":
  # GitLab makes no pipeline of .post jobs alone, so this job only joins those that the project has anyway. A merge
  # request pipeline with nothing else in it would count for "Pipelines must succeed" in place of the project's tests.
  stage: $[[ inputs.stage ]]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH
  # GitLab would otherwise expand each $NAME in a command before the side's shell has seen it.
  variables:
    PROFGATE_SOURCE: {value: "$[[ inputs.source ]]", expand: false}
    PROFGATE_REF: {value: "$[[ inputs.ref ]]", expand: false}
    PROFGATE_RECORD: {value: "$[[ inputs.record ]]", expand: false}
    PROFGATE_BUILD: {value: "$[[ inputs.build ]]", expand: false}
    PROFGATE_MODE: {value: "$[[ inputs.mode ]]", expand: false}
    PROFGATE_RUNS: {value: "$[[ inputs.runs ]]", expand: false}
    PROFGATE_PROFILES: {value: "$[[ inputs.profiles ]]", expand: false}
    PROFGATE_SUITE: {value: "$[[ inputs.suite ]]", expand: false}
    PROFGATE_CONFIG: {value: "$[[ inputs.config ]]", expand: false}
    PROFGATE_ARGS: {value: "$[[ inputs.args ]]", expand: false}
    PROFGATE_WORKING_DIRECTORY: {value: "$[[ inputs.working-directory ]]", expand: false}
    PROFGATE_MAIN_BRANCH: {value: "$[[ inputs.main-branch ]]", expand: false}
    PROFGATE_DATA_BRANCH: {value: "$[[ inputs.data-branch ]]", expand: false}
    PROFGATE_FIRST_RUN: {value: "$[[ inputs.first-run ]]", expand: false}
    PROFGATE_COMMENT: {value: "$[[ inputs.comment ]]", expand: false}
    PROFGATE_PROGRAM: {value: "$[[ inputs.program ]]", expand: false}
  script:
    - |
      profgate_source=$(mktemp -d)
      trap 'rm -rf "$profgate_source"' EXIT
      git init --quiet "$profgate_source" || exit 2
      git -C "$profgate_source" fetch --quiet --depth=1 -- "$PROFGATE_SOURCE" "$PROFGATE_REF" || exit 2
      git -C "$profgate_source" checkout --quiet --detach FETCH_HEAD || exit 2
      profgate_status=0
      python3 -B "$profgate_source/ci/scripts/gate.py" || profgate_status=$?
      python3 -B "$profgate_source/ci/scripts/publish.py" || true
      exit "$profgate_status"
  artifacts:
    when: always
    expose_as: profgate report
    paths:
      - profgate-reports/$[[ inputs.suite ]]/
    reports:
      junit: profgate-reports/$[[ inputs.suite ]]/junit.xml
