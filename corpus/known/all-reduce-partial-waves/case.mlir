// lanecheck: --target sm_90 --strategy native --block 96 --opt 2 --isel dag
// lanecheck-input: arg0[0..95]=1
// lanecheck-found: race
gpu.module @kernels {
  gpu.func @f0(%arg0: memref<96xi32>, %arg1: memref<96xi32>) kernel {
    %thread_id_x = gpu.thread_id x
    %0 = memref.load %arg0[%thread_id_x] : memref<96xi32>
    %1 = gpu.all_reduce add %0 uniform {} : (i32) -> i32
    memref.store %1, %arg1[%thread_id_x] : memref<96xi32>
    gpu.return
  }
}
