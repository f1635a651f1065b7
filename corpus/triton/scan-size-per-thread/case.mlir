// lanecheck: --target sm_90 --strategy native --block 32 --opt 2 --isel dag
// lanecheck-found: crash
#layout0 = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "cuda:90", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @f0(%arg0: !tt.ptr<i32> {tt.divisibility = 16 : i32}) {
    %cst = arith.constant dense<0> : tensor<1xi32, #layout0>
    %0 = "tt.scan"(%cst) <{axis = 0 : i32, reverse = false}> ({
    ^bb0(%arg1: i32, %arg2: i32):
      tt.scan.return %arg1 : i32
    }) : (tensor<1xi32, #layout0>) -> tensor<1xi32, #layout0>
    %1 = tt.splat %arg0 : !tt.ptr<i32> -> tensor<1x!tt.ptr<i32>, #layout0>
    tt.store %1, %0 : tensor<1x!tt.ptr<i32>, #layout0>
    tt.return
  }
}
