// lanecheck: --target gfx1150:wave64 --strategy native --block 96 --opt 2 --isel dag
// lanecheck-input: in[0..95]=1
// lanecheck-found: race
gpu.module @kernels {
  gpu.func @f0(%in: memref<96xi32>, %out: memref<96xi32>) kernel {
    %x = gpu.thread_id x
    %v = memref.load %in[%x] : memref<96xi32>
    %r = gpu.all_reduce add %v uniform {} : (i32) -> i32
    memref.store %r, %out[%x] : memref<96xi32>
    gpu.return
  }
}
