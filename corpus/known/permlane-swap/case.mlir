// lanecheck: --target gfx1100:wave64 --strategy shuffle --block 64 --opt 2 --isel dag
// lanecheck-found: crash
gpu.module @kernels {
  gpu.func @f0(%in: memref<64xi32>, %out: memref<64xi32>) kernel {
    %x = gpu.thread_id x
    %v = memref.load %in[%x] : memref<64xi32>
    %r = gpu.subgroup_reduce add %v uniform cluster(size = 16, stride = 2) : (i32) -> i32
    memref.store %r, %out[%x] : memref<64xi32>
    gpu.return
  }
}
