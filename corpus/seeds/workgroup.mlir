// lanecheck: --block 32,4
gpu.module @kernels {
  gpu.func @sum(%in: memref<4x32xf32>, %out: memref<4x32xf32>) kernel {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %v = memref.load %in[%y, %x] : memref<4x32xf32>
    %r = gpu.all_reduce add %v uniform {} : (f32) -> f32
    memref.store %r, %out[%y, %x] : memref<4x32xf32>
    gpu.return
  }
}
