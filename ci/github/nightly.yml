# Tests LLVM's trunk each night against the night before, in shards. Copy it to .github/workflows/.
# For more shards, lengthen the list under `matrix`. Each shard's folder is cached, so a night goes on
# where the last one stopped, and fails only for a finding that is new and that the night before does
# not have. To test Debian's LLVM instead, set the variable LANECHECK_LLVM_REF to `none`.
name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      seconds:
        description: How long each shard runs
        type: number
        default: 3600

permissions:
  contents: read

concurrency: nightly

env:
  LLVM_REF: ${{ vars.LANECHECK_LLVM_REF || 'main' }}
  RUN: ${{ github.run_id }}-${{ github.run_attempt }}

jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: ci/build lanecheck
      # An artifact keeps no file modes. The programs find the corpus by a link in build/share.
      - run: tar -cf programs.tar build/bin build/share
      - uses: actions/upload-artifact@v4
        with:
          name: programs
          path: programs.tar
          retention-days: 1
          overwrite: true

  llvm:
    if: ${{ vars.LANECHECK_LLVM_REF != 'none' }}
    runs-on: ubuntu-latest
    container: debian:12
    env:
      CCACHE_DIR: ${{ github.workspace }}/ccache
      CCACHE_MAXSIZE: 3G
    steps:
      - uses: actions/checkout@v4
      - run: ci/setup ccache git python3 zstd
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.LANECHECK_LLVM_REPOSITORY || 'llvm/llvm-project' }}
          ref: ${{ env.LLVM_REF }}
          path: llvm-project
          persist-credentials: false
      - uses: actions/cache/restore@v4
        with:
          path: ccache
          key: ccache-${{ env.RUN }}
          restore-keys: ccache-
      # It stops before the job's own limit, so that what it has compiled is kept for the next try.
      - run: ci/github/build-llvm llvm-project llvm-build llvm
        timeout-minutes: 330
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ccache
          key: ccache-${{ env.RUN }}
      - run: tar --zstd -cf tonight.tar.zst -C llvm .
      - uses: actions/cache/restore@v4
        with:
          path: base.tar.zst
          key: base-${{ env.RUN }}
          restore-keys: base-
      - uses: actions/upload-artifact@v4
        with:
          name: llvm
          path: "*.tar.zst"
          compression-level: 0
          retention-days: 1
          overwrite: true

  fuzz:
    needs: [build, llvm]
    if: ${{ !cancelled() && needs.build.result == 'success' && needs.llvm.result != 'failure' }}
    runs-on: ubuntu-latest
    container: debian:12
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      BUDGET: ${{ inputs.seconds || 3600 }}
    steps:
      - uses: actions/checkout@v4
      - run: ci/setup zstd
      - uses: actions/download-artifact@v4
        with:
          pattern: "{programs,llvm}"
          merge-multiple: true
      - uses: actions/cache/restore@v4
        with:
          path: out
          key: campaign-${{ env.SHARD }}-${{ env.RUN }}
          restore-keys: campaign-${{ env.SHARD }}-
      - name: Fuzz
        shell: bash
        run: |
          tar -xf programs.tar
          toolchains=()
          for side in llvm:tonight base:base; do
            folder=${side#*:}
            [[ -f $folder.tar.zst ]] || continue
            mkdir "$folder"
            tar -xf "$folder.tar.zst" -C "$folder"
            toolchains+=("--${side%:*}" "$folder")
          done
          # Findings fail the report, which lists them. Only trouble with the run fails a shard.
          build/bin/lanecheck fuzz "${toolchains[@]}" --time "$BUDGET" --shard "$SHARD" --out out ||
            (($? == 1))
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: out
          key: campaign-${{ env.SHARD }}-${{ env.RUN }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: out
          retention-days: 1
          overwrite: true

  # Only a build that has been tested becomes the next base, or its regressions would pass as old.
  promote:
    needs: [llvm, fuzz]
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      # A cache is found only with the compressor that wrote it.
      - run: apt-get update -qq && apt-get install -qq --yes zstd
      - uses: actions/download-artifact@v4
        with:
          name: llvm
      - run: mv tonight.tar.zst base.tar.zst
      - uses: actions/cache/save@v4
        with:
          path: base.tar.zst
          key: base-${{ env.RUN }}

  report:
    needs: [build, fuzz]
    if: ${{ !cancelled() && needs.fuzz.result != 'skipped' }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: "{programs,shard-*}"
          path: downloads
      - run: ci/setup && tar -xf downloads/programs/programs.tar
      - run: build/bin/lanecheck report downloads/shard-* --out report
      - if: always()
        run: cat report/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: report
          overwrite: true
