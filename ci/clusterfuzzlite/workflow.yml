# Copy this file to .github/workflows/, and its folder to .clusterfuzzlite/.
name: ClusterFuzzLite
on:
  schedule:
    - cron: "0 3 * * *"
  workflow_dispatch:
permissions: read-all

jobs:
  fuzz:
    runs-on: ubuntu-latest
    steps:
      # The actions read `base_os_version` from the checkout, before they fetch the sources themselves.
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: google/clusterfuzzlite/actions/build_fuzzers@v1
        with:
          language: c++
          # That check looks for instrumented code, and the compiler is another process.
          bad-build-check: false
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          github-token: ${{ secrets.GITHUB_TOKEN }}
          fuzz-seconds: 3600
          mode: batch
      - uses: google/clusterfuzzlite/actions/run_fuzzers@v1
        with:
          github-token: ${{ secrets.GITHUB_TOKEN }}
          fuzz-seconds: 600
          mode: prune
