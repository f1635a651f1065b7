// lanecheck: --target gfx908 --strategy native --block 64 --opt 2 --isel global --backend-only
// lanecheck-found: crash
func.func @f0(%arg0: vector<9xi64>, %arg1: index, %arg2: index, %arg3: index, %arg4: vector<9xi64>) -> vector<9xi64> {
  %0 = scf.for %arg5 = %arg2 to %arg1 step %arg3 iter_args(%arg6 = %arg0) -> (vector<9xi64>) {
    %1 = arith.addi %arg6, %arg4 : vector<9xi64>
    scf.yield %1 : vector<9xi64>
  }
  return %0 : vector<9xi64>
}
