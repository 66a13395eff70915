# .github/workflows/performance.yml: pushes to main are recorded on the branch profgate-data, and pull requests are
# compared with those records. Only the job that records may write to the repository.
name: performance
on:
  pull_request:
  push:
    branches: [main]

env:
  RECORD: valgrind --tool=callgrind --callgrind-out-file={out} ./app tests/large.input

jobs:
  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - run: sudo apt-get update && sudo apt-get install -y valgrind
      - uses: OWNER/profgate/ci@main
        with:
          mode: store
          build: make
          record: ${{ env.RECORD }}
          runs: 1

  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    concurrency:
      group: performance-${{ github.ref }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@v7
      - run: sudo apt-get update && sudo apt-get install -y valgrind
      - id: profgate
        uses: OWNER/profgate/ci@main
        with:
          mode: store
          build: make
          record: ${{ env.RECORD }}
          runs: 1
      - if: failure() && steps.profgate.outputs.verdict == 'fail'
        run: jq .findings "$REPORT"
        env:
          REPORT: ${{ steps.profgate.outputs.json }}
