// lanecheck: --target sm_100 --strategy native --block 64 --opt 2 --isel dag
// lanecheck-input: arg0[0..63]=1
// lanecheck-found: race
gpu.module @kernels {
  gpu.func @f0(%arg0: memref<64xi32>, %arg1: memref<64xi32>) kernel {
    %c3_i32 = arith.constant 3 : i32
    %c2 = arith.constant 2 : index
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %thread_id_x = gpu.thread_id x
    %0 = scf.for %arg2 = %c0 to %c2 step %c1 iter_args(%arg3 = %c3_i32) -> (i32) {
      %1 = memref.load %arg0[%thread_id_x] : memref<64xi32>
      %2 = gpu.all_reduce add %1 uniform {} : (i32) -> i32
      %3 = arith.addi %arg3, %2 : i32
      scf.yield %3 : i32
    }
    memref.store %0, %arg1[%thread_id_x] : memref<64xi32>
    gpu.return
  }
}
