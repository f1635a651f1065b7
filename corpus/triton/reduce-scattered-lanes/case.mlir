// lanecheck: --target sm_89 --strategy native --block 32 --opt 2 --isel dag --shared-bytes 0
// lanecheck-found: wrong-code
#layout0 = #ttg.linear<{register = [], lane = [[1], [0], [0], [0], [2]], warp = [], block = []}>
module attributes {"ttg.num-ctas" = 1 : i32, "ttg.num-warps" = 1 : i32, ttg.target = "cuda:89", "ttg.threads-per-warp" = 32 : i32} {
  tt.func public @f0(%arg0: !tt.ptr<i32> {tt.divisibility = 16 : i32}) {
    %0 = tt.make_range {end = 4 : i32, start = 0 : i32} : tensor<4xi32, #layout0>
    %1 = "tt.reduce"(%0) <{axis = 0 : i32}> ({
    ^bb0(%arg1: i32, %arg2: i32):
      %2 = arith.addi %arg1, %arg2 : i32
      tt.reduce.return %2 : i32
    }) : (tensor<4xi32, #layout0>) -> i32
    tt.store %arg0, %1 : !tt.ptr<i32>
    tt.return
  }
}
