// lanecheck: --target gfx1100 --strategy native --block 32 --opt 2 --isel dag --shared-bytes 0
// lanecheck-input: arg0[0]=-1.1663108e-38
// lanecheck-found: wrong-code
module {
  tt.func public @f0(%arg0: !tt.ptr<bf16> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<bf16> {tt.divisibility = 16 : i32}) {
    %0 = tt.make_range {end = 2 : i32, start = 0 : i32} : tensor<2xi32>
    %1 = tt.splat %arg0 : !tt.ptr<bf16> -> tensor<2x!tt.ptr<bf16>>
    %2 = tt.addptr %1, %0 : tensor<2x!tt.ptr<bf16>>, tensor<2xi32>
    %3 = tt.load %2 : tensor<2x!tt.ptr<bf16>>
    %4 = "tt.reduce"(%3) <{axis = 0 : i32}> ({
    ^bb0(%arg2: bf16, %arg3: bf16):
      %5 = arith.mulf %arg2, %arg3 : bf16
      tt.reduce.return %5 : bf16
    }) : (tensor<2xbf16>) -> bf16
    tt.store %arg1, %4 : !tt.ptr<bf16>
    tt.return
  }
}
