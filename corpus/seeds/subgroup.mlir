gpu.module @kernels {
  gpu.func @whole_wave(%in: memref<64xi32>, %out: memref<64xi32>) kernel {
    %x = gpu.thread_id x
    %v = memref.load %in[%x] : memref<64xi32>
    %r = gpu.subgroup_reduce maxsi %v uniform : (i32) -> i32
    memref.store %r, %out[%x] : memref<64xi32>
    gpu.return
  }
}
