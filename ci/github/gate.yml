# Gates a pull request to LLVM. Copy it to .github/workflows/ in a fork of llvm-project, and set the
# variable LANECHECK_REPOSITORY to the repository that holds lanecheck.
name: gate

on:
  pull_request:
    paths:
      - llvm/lib/**
      - mlir/lib/**

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.LANECHECK_REPOSITORY }}
          path: lanecheck
      - run: lanecheck/ci/setup ccache git python3
      - uses: actions/checkout@v4
        with:
          path: llvm-project
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: ccache
          key: llvm-${{ github.sha }}
          restore-keys: llvm-
      # The checkout is the merge of the pull request, whose first parent is the base. One build
      # tree serves both, so the patched side compiles only what the patch touches.
      - name: Build and install both toolchains
        shell: bash
        env:
          CCACHE_DIR: ${{ github.workspace }}/ccache
        run: |
          merge=$(git -C llvm-project rev-parse HEAD)
          for side in "base:$merge^" "patched:$merge"; do
            git -C llvm-project checkout --quiet "${side#*:}"
            lanecheck/ci/github/build-llvm llvm-project llvm-build "${side%%:*}"
          done
      - uses: ./lanecheck/ci/github/gate
        with:
          base: base
          patched: patched
