// lanecheck: --target gfx1150:wave64 --strategy shuffle --block 64 --opt 2 --isel dag
// lanecheck-input: arg0[0]=0
// lanecheck-found: wrong-code
gpu.module @kernels {
  gpu.func @f0(%arg0: memref<64xi8>, %arg1: memref<64xi8>, %arg2: memref<64xi32>) kernel {
    %thread_id_x = gpu.thread_id x
    %0 = memref.load %arg0[%thread_id_x] : memref<64xi8>
    %1 = arith.extsi %0 : i8 to i32
    %2 = memref.load %arg1[%thread_id_x] : memref<64xi8>
    %3 = arith.extsi %2 : i8 to i32
    %4 = arith.muli %1, %3 : i32
    %5 = gpu.subgroup_reduce add %4 uniform cluster(size = 2) : (i32) -> i32
    memref.store %5, %arg2[%thread_id_x] : memref<64xi32>
    gpu.return
  }
}
