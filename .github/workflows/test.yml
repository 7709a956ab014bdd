name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Debian, because Ubuntu's chromium package is only a link to a snap.
          - { os: ubuntu-latest, container: "node:22-bookworm", command: .ci/run }
          - { os: macos-latest, container: "", command: make test }
          - { os: windows-latest, container: "", command: go test -timeout 45m ./... }
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - if: runner.os != 'Windows'
        uses: mamba-org/setup-micromamba@v2
      - if: matrix.container != ''
        name: Let git read a checkout that another user owns
        run: git config --system --add safe.directory '*'
      - run: ${{ matrix.command }}
        shell: bash
