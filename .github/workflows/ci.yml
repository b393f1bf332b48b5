name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # The steps take DOSBox-X and other programs from Debian.
    container: rust:1.95-trixie
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - name: Prepare
        run: |
          git config --global --add safe.directory "$PWD"
          apt-get update && apt-get install -y python3-venv npm
          rustup component add clippy rustfmt
      - run: .ci/run
