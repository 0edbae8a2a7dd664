name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  check:
    runs-on: ubuntu-24.04
    # .ci/run installs Debian's packages. Privilege lets it make a network namespace for Slurm.
    container:
      image: golang:1.26-bookworm
      options: --privileged --init
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the release test clones the checkout
          persist-credentials: false
      - name: Prepare the container
        run: |
          git config --system --add safe.directory '*'
          apt-get -qq update
          apt-get -qq install -y --no-install-recommends python3-venv
      - run: .ci/run

  # Cells lean on the insides of Go's runtime and type checker, which any release may change.
  newest-go:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    env:
      CGO_ENABLED: "0"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          check-latest: true
      - run: go test ./internal/cell ./internal/session/... ./internal/remote ./internal/difftest
