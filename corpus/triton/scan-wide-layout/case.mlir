// lanecheck: --target sm_80 --strategy native --block 32 --opt 2 --isel dag --shared-bytes 0
// lanecheck-found: wrong-code
#layout0 = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [2, 16], warpsPerCTA = [1, 1], order = [1, 0]}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "cuda:80", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @f0(%arg0: !tt.ptr<i32> {tt.divisibility = 16 : i32}) {
    %0 = tt.make_range {end = 4 : i32, start = 0 : i32} : tensor<4xi32, #ttg.slice<{dim = 1, parent = #layout0}>>
    %1 = tt.expand_dims %0 {axis = 1 : i32} : tensor<4xi32, #ttg.slice<{dim = 1, parent = #layout0}>> -> tensor<4x1xi32, #layout0>
    %2 = "tt.scan"(%1) <{axis = 0 : i32, reverse = false}> ({
    ^bb0(%arg1: i32, %arg2: i32):
      %5 = arith.addi %arg1, %arg2 : i32
      tt.scan.return %5 : i32
    }) : (tensor<4x1xi32, #layout0>) -> tensor<4x1xi32, #layout0>
    %3 = tt.splat %arg0 : !tt.ptr<i32> -> tensor<4x1x!tt.ptr<i32>, #layout0>
    %4 = tt.addptr %3, %1 : tensor<4x1x!tt.ptr<i32>, #layout0>, tensor<4x1xi32, #layout0>
    tt.store %4, %2 : tensor<4x1x!tt.ptr<i32>, #layout0>
    tt.return
  }
}
