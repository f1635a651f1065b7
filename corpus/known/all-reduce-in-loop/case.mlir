// lanecheck: --target sm_90 --strategy native --block 64 --opt 2 --isel dag
// lanecheck-found: race
gpu.module @kernels {
  gpu.func @f0(%arg0: memref<64xi32>) kernel {
    %c3_i32 = arith.constant 3 : i32
    %c2 = arith.constant 2 : index
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %thread_id_x = gpu.thread_id x
    %0 = scf.for %arg1 = %c0 to %c2 step %c1 iter_args(%arg2 = %c3_i32) -> (i32) {
      %1 = gpu.all_reduce add %arg2 uniform {} : (i32) -> i32
      scf.yield %1 : i32
    }
    memref.store %0, %arg0[%thread_id_x] : memref<64xi32>
    gpu.return
  }
}
