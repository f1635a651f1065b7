// lanecheck: --target gfx1100 --strategy native --block 1 --opt 2 --isel dag
// lanecheck-found: invalid
gpu.module @kernels {
  gpu.func @f0(%arg0: memref<2xi64>) kernel {
    %thread_id_x = gpu.thread_id x
    %c1_i32 = arith.constant 1 : i32
    %c2_i32 = arith.constant 2 : i32
    %c0_i33 = arith.constant 0 : i33
    %shuffleResult, %valid = gpu.shuffle xor %c0_i33, %c1_i32, %c2_i32 : i33
    %0 = arith.extui %shuffleResult : i33 to i64
    memref.store %0, %arg0[%thread_id_x] : memref<2xi64>
    gpu.return
  }
}
