name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - {os: windows-latest, target: x86_64-pc-windows-msvc, flags: -C target-feature=+crt-static}
          - {os: macos-latest, target: aarch64-apple-darwin}
          - {os: ubuntu-latest, target: x86_64-unknown-linux-musl}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v4
      - name: Install Rust
        run: rustup toolchain install 1.95.0 --profile minimal --target "$TARGET"
      - name: Build, and run the demo
        run: cargo +1.95.0 run --release --locked --target "$TARGET" -- --project "$RUNNER_TEMP" demo
      - name: Pack
        run: .ci/pack "$TARGET" "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/*
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum emuprobe-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes emuprobe-* SHA256SUMS
