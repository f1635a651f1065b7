// lanecheck: --target gfx1100:wave64 --strategy dpp --block 64 --opt 2 --isel dag
// lanecheck-found: invalid
gpu.module @kernels {
  gpu.func @f0(%in: memref<64xi32>, %out: memref<64xi32>) kernel {
    %x = gpu.thread_id x
    %v = memref.load %in[%x] : memref<64xi32>
    %t = arith.trunci %v : i32 to i24
    %r = gpu.subgroup_reduce add %t uniform : (i24) -> i24
    %t1 = arith.extui %r : i24 to i32
    memref.store %t1, %out[%x] : memref<64xi32>
    gpu.return
  }
}
