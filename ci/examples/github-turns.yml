# .github/workflows/performance.yml: base and head are recorded in turns, on the same machine.
name: performance
on: pull_request

permissions:
  contents: read
  pull-requests: write

# Or an older run that ends later would overwrite the comment.
concurrency:
  group: performance-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/profgate/ci@main
        with:
          build: go test -c -o bench ./parser
          record: ./bench -test.run=NONE -test.bench=. -test.benchtime=500x -test.cpuprofile={out}
