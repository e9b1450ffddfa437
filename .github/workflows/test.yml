name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo +stable test --workspace --all-features --locked --no-fail-fast
      - run: cargo +stable test --package bstpak --package pak-core --lib --test runtime --test engine --locked

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      # A fixed version, because each new one brings new lints and moves the sizes.
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt --no-self-update
      - run: rustup override set 1.95
      - run: .ci/lint
      - run: .ci/size

  msrv:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.89 --profile minimal --no-self-update
      - run: cargo +1.89 check --workspace --all-targets --all-features --locked
