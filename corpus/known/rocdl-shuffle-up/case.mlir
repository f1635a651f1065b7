// lanecheck: --target gfx1030 --strategy native --block 32 --opt 2 --isel dag
// lanecheck-input: arg0[0..31]=1
// lanecheck-found: wrong-code
gpu.module @kernels {
  gpu.func @f0(%arg0: memref<32xi32>, %arg1: memref<32xi32>) kernel {
    %thread_id_x = gpu.thread_id x
    %c1_i32 = arith.constant 1 : i32
    %c32_i32 = arith.constant 32 : i32
    %c0_i32 = arith.constant 0 : i32
    %0 = memref.load %arg0[%thread_id_x] : memref<32xi32>
    %shuffleResult, %valid = gpu.shuffle up %0, %c1_i32, %c32_i32 : i32
    %1 = arith.select %valid, %0, %c0_i32 : i32
    memref.store %1, %arg1[%thread_id_x] : memref<32xi32>
    gpu.return
  }
}
