// lanecheck: --target gfx90a --strategy native --block 64 --opt 2 --isel dag --shared-bytes 0
// lanecheck-input: arg0[1]=inf arg1[0]=0x7F800001
// lanecheck-found: wrong-code
module {
  tt.func public @f0(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg2: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
    %0 = tt.make_range {end = 2 : i32, start = 0 : i32} : tensor<2xi32>
    %1 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<2x!tt.ptr<f32>>
    %2 = tt.addptr %1, %0 : tensor<2x!tt.ptr<f32>>, tensor<2xi32>
    %3 = tt.load %2 : tensor<2x!tt.ptr<f32>>
    %4 = "tt.reduce"(%3) <{axis = 0 : i32}> ({
    ^bb0(%arg3: f32, %arg4: f32):
      %7 = arith.minimumf %arg3, %arg4 : f32
      tt.reduce.return %7 : f32
    }) : (tensor<2xf32>) -> f32
    %5 = tt.load %arg1 : !tt.ptr<f32>
    %6 = arith.minnumf %5, %4 : f32
    tt.store %arg2, %6 : !tt.ptr<f32>
    tt.return
  }
}
