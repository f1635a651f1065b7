# Gates a pull request to Triton. Copy it to .github/workflows/ in a fork of triton, and set the
# variable LANECHECK_REPOSITORY to the repository that holds lanecheck.
name: gate

on:
  pull_request:
    paths:
      - cmake/llvm-hash.txt
      - include/**
      - lib/**
      - third_party/**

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
      - run: lanecheck/ci/setup ca-certificates ccache g++ git python3-dev python3-venv
      - uses: actions/checkout@v4
        with:
          path: triton
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: ccache
          key: triton-${{ github.sha }}
          restore-keys: triton-
      # The checkout is the merge of the pull request, whose first parent is the base.
      - name: Build and install both Tritons
        shell: bash
        env:
          CCACHE_DIR: ${{ github.workspace }}/ccache
          TRITON_BUILD_WITH_CCACHE: "true"
          TRITON_BUILD_PROTON: "OFF"
        run: |
          merge=$(git -C triton rev-parse HEAD)
          for side in "base:$merge^" "patched:$merge"; do
            git -C triton checkout --quiet "${side#*:}"
            python3 -m venv "${side%%:*}"
            "${side%%:*}/bin/pip" install ./triton
          done
      - uses: ./lanecheck/ci/github/gate
        with:
          toolchain: triton
          base: base/bin/python
          patched: patched/bin/python
