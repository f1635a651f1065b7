// lanecheck: --target sm_90 --strategy native --block 32 --opt 2 --isel dag --shared-bytes 0
// lanecheck-input: arg0[3]=2
// lanecheck-found: wrong-code
module {
  tt.func public @f0(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg2: i32) {
    %cst = arith.constant dense<1.000000e+00> : tensor<16xf32>
    %c2_i32 = arith.constant 2 : i32
    %0 = tt.make_range {end = 4 : i32, start = 0 : i32} : tensor<4xi32>
    %1 = tt.expand_dims %0 {axis = 0 : i32} : tensor<4xi32> -> tensor<1x4xi32>
    %2 = tt.broadcast %1 : tensor<1x4xi32> -> tensor<16x4xi32>
    %3 = scf.for %arg3 = %arg2 to %c2_i32 step %c2_i32 iter_args(%arg4 = %cst) -> (tensor<16xf32>)  : i32 {
      %5 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<16x4x!tt.ptr<f32>>
      %6 = tt.addptr %5, %2 : tensor<16x4x!tt.ptr<f32>>, tensor<16x4xi32>
      %7 = tt.load %6 : tensor<16x4x!tt.ptr<f32>>
      %8 = "tt.reduce"(%7) <{axis = 1 : i32}> ({
      ^bb0(%arg5: f32, %arg6: f32):
        %10 = arith.addf %arg5, %arg6 : f32
        tt.reduce.return %10 : f32
      }) : (tensor<16x4xf32>) -> tensor<16xf32>
      %9 = arith.mulf %arg4, %8 : tensor<16xf32>
      scf.yield %9 : tensor<16xf32>
    }
    %4 = tt.splat %arg1 : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
    tt.store %4, %3 : tensor<16x!tt.ptr<f32>>
    tt.return
  }
}
