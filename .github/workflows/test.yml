name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - uses: actions/cache@v4
        with:
          path: ~/.cache/gravity-controller
          key: tools-${{ hashFiles('rust/xtask/src/godot/official.rs', 'rust/xtask/src/gdtoolkit.rs') }}
      - run: .ci/run
