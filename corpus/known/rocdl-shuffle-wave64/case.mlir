// lanecheck: --target gfx1100:wave64 --strategy native --block 64 --opt 2 --isel dag
// lanecheck-input: arg0[63]=64
// lanecheck-found: wrong-code
gpu.module @kernels {
  gpu.func @f0(%arg0: memref<64xi32>, %arg1: memref<64xi32>) kernel {
    %thread_id_x = gpu.thread_id x
    %c32 = arith.constant 32 : index
    %c64_i32 = arith.constant 64 : i32
    %0 = memref.load %arg0[%thread_id_x] : memref<64xi32>
    %1 = arith.addi %thread_id_x, %c32 : index
    %2 = arith.index_castui %1 : index to i32
    %shuffleResult, %valid = gpu.shuffle idx %0, %2, %c64_i32 : i32
    memref.store %shuffleResult, %arg1[%thread_id_x] : memref<64xi32>
    gpu.return
  }
}
