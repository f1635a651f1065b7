#!/usr/bin/env bash
# Fills $OUT with the fuzzer and all that it runs, for a machine that has no LLVM.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."

ci/build programs
cmake --install build --prefix "$OUT/tree" --strip >/dev/null
mkdir -p "$OUT/tree/lib"
ldd "$OUT"/tree/bin/lanecheck-{fuzzer,worker,z3} |
  awk '$3 ~ /^\// && $1 !~ /^lib(c|m|dl|rt|pthread)\.so/ { print $3 }' | sort -u |
  xargs cp --dereference --target-directory "$OUT/tree/lib"

cat >"$OUT/reductions-fuzzer" <<'SCRIPT'
#!/bin/sh
# ClusterFuzzLite knows a fuzzer by this word: LLVMFuzzerTestOneInput
tree=$(dirname "$0")/tree
LD_LIBRARY_PATH=$tree/lib exec "$tree/bin/lanecheck-fuzzer" "$@"
SCRIPT
chmod +x "$OUT/reductions-fuzzer"
# A case that fails is shrunk before it is told from the known ones.
printf '[libfuzzer]\ntimeout = 300\n' >"$OUT/reductions-fuzzer.options"
