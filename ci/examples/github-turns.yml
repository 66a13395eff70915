# .github/workflows/performance.yml: runs the [benchmark] sections of profgate.ini. Pull requests are checked against
# their base, and pushes to main are recorded on the branch profgate-data.
name: performance
on:
  pull_request:
  push:
    branches: [main]

# Or an older run that ends later would overwrite the comment.
concurrency:
  group: performance-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/profgate/ci@main

  record:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: OWNER/profgate/ci@main
