// lanecheck: --target gfx1150:wave64 --strategy native --block 3 --opt 2 --isel dag
// lanecheck-input: in[0..2]=1
// lanecheck-found: wrong-code
gpu.module @kernels {
  gpu.func @f0(%in: memref<3xi32>, %out: memref<3xi32>) kernel {
    %x = gpu.thread_id x
    %v = memref.load %in[%x] : memref<3xi32>
    %r = gpu.all_reduce add %v uniform {} : (i32) -> i32
    memref.store %r, %out[%x] : memref<3xi32>
    gpu.return
  }
}
