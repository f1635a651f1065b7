// lanecheck: --target sm_89 --strategy native --block 32 --opt 2 --isel dag
// lanecheck-found: crash
module {
  tt.func public @f0(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg2: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg3: i32) {
    %cst = arith.constant dense<0.000000e+00> : tensor<16xf32>
    %c2_i32 = arith.constant 2 : i32
    %0 = scf.for %arg4 = %arg3 to %c2_i32 step %c2_i32 iter_args(%arg5 = %cst) -> (tensor<16xf32>)  : i32 {
      %3 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<16x4x!tt.ptr<f32>>
      %4 = tt.load %3 : tensor<16x4x!tt.ptr<f32>>
      %5 = "tt.reduce"(%4) <{axis = 1 : i32}> ({
      ^bb0(%arg6: f32, %arg7: f32):
        %7 = arith.addf %arg6, %arg7 : f32
        tt.reduce.return %7 : f32
      }) : (tensor<16x4xf32>) -> tensor<16xf32>
      %6 = arith.addf %arg5, %5 : tensor<16xf32>
      scf.yield %6 : tensor<16xf32>
    }
    %1 = tt.splat %arg1 : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
    tt.store %1, %0 : tensor<16x!tt.ptr<f32>>
    %2 = "tt.reduce"(%0) <{axis = 0 : i32}> ({
    ^bb0(%arg4: f32, %arg5: f32):
      tt.reduce.return %arg4 : f32
    }) : (tensor<16xf32>) -> f32
    tt.store %arg2, %2 : !tt.ptr<f32>
    tt.return
  }
}
