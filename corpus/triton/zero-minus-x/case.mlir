// lanecheck: --target gfx942 --strategy native --block 64 --opt 2 --isel dag --shared-bytes 0
// lanecheck-input: arg0[0]=0
// lanecheck-found: wrong-code
module {
  tt.func public @f0(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
    %cst = arith.constant dense<0.000000e+00> : tensor<1xf32>
    %0 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<1x!tt.ptr<f32>>
    %1 = tt.load %0 : tensor<1x!tt.ptr<f32>>
    %2 = arith.subf %cst, %1 : tensor<1xf32>
    %3 = "tt.reduce"(%2) <{axis = 0 : i32}> ({
    ^bb0(%arg2: f32, %arg3: f32):
      tt.reduce.return %arg2 : f32
    }) : (tensor<1xf32>) -> f32
    %4 = arith.addf %3, %3 : f32
    tt.store %arg1, %4 : !tt.ptr<f32>
    tt.return
  }
}
