# A nightly campaign in shards. Copy it to .github/workflows/. For more shards, lengthen the list
# under `matrix`. Each shard's folder is cached, so a night goes on where the last one stopped.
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

jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    outputs:
      version: ${{ steps.version.outputs.hash }}
    steps:
      - uses: actions/checkout@v4
      - run: ci/build lanecheck
      # A new toolchain or a new list of known findings starts the campaign afresh.
      - id: version
        env:
          CORPUS: ${{ hashFiles('corpus/**') }}
        run: |
          hash=$({ build/bin/lanecheck --version; echo "$CORPUS"; } | sha256sum | cut -c 1-16)
          echo "hash=$hash" >> "$GITHUB_OUTPUT"
      # An artifact keeps no file modes. The programs find the corpus by a link in build/share.
      - run: tar -cf programs.tar build/bin build/share
      - uses: actions/upload-artifact@v4
        with:
          name: programs
          path: programs.tar
          retention-days: 1

  fuzz:
    needs: build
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
      - uses: actions/download-artifact@v4
        with:
          name: programs
      - run: ci/setup && tar -xf programs.tar
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: out
          key: campaign-${{ needs.build.outputs.version }}-${{ env.SHARD }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: campaign-${{ needs.build.outputs.version }}-${{ env.SHARD }}-
      # Findings fail the report, which lists them. Only trouble with the run fails a shard.
      - run: build/bin/lanecheck fuzz --time "$BUDGET" --shard "$SHARD" --out out || [ $? -eq 1 ]
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: out
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: out
          retention-days: 1
          overwrite: true

  report:
    needs: [build, fuzz]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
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
