name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      # Pinned, because warnings are denied and each release of Rust brings new ones.
      RUSTUP_TOOLCHAIN: 1.95.0
      CARGO_INCREMENTAL: 0
    steps:
      - uses: actions/checkout@v5
        with:
          # .ci/semver builds an earlier commit.
          fetch-depth: 0
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run
