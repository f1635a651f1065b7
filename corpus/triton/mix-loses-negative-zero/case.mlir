// lanecheck: --target gfx942 --strategy native --block 64 --opt 2 --isel dag --shared-bytes 0
// lanecheck-input: arg0[0]=-1
// lanecheck-found: wrong-code
module {
  tt.func public @f0(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f16> {tt.divisibility = 16 : i32}) {
    %0 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<1x2x4x1x!tt.ptr<f32>>
    %1 = tt.load %0 : tensor<1x2x4x1x!tt.ptr<f32>>
    %cst = arith.constant dense<0.000000e+00> : tensor<1x2x4x1xf32>
    %2 = arith.mulf %cst, %1 : tensor<1x2x4x1xf32>
    %3 = arith.truncf %2 : tensor<1x2x4x1xf32> to tensor<1x2x4x1xf16>
    %4 = tt.splat %arg1 : !tt.ptr<f16> -> tensor<1x2x4x1x!tt.ptr<f16>>
    tt.store %4, %3 : tensor<1x2x4x1x!tt.ptr<f16>>
    tt.return
  }
}
