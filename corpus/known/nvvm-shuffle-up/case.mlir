// lanecheck: --target sm_100 --strategy native --block 2 --opt 2 --isel dag
// lanecheck-input: arg0[1]=2
// lanecheck-found: wrong-code
gpu.module @kernels {
  gpu.func @f0(%arg0: memref<2xi32>, %arg1: memref<2xi32>) kernel {
    %thread_id_x = gpu.thread_id x
    %c1_i32 = arith.constant 1 : i32
    %c2_i32 = arith.constant 2 : i32
    %0 = memref.load %arg0[%thread_id_x] : memref<2xi32>
    %shuffleResult, %valid = gpu.shuffle up %0, %c1_i32, %c2_i32 : i32
    memref.store %shuffleResult, %arg1[%thread_id_x] : memref<2xi32>
    gpu.return
  }
}
