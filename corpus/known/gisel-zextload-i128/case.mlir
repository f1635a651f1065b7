// lanecheck: --target gfx1100 --strategy native --block 1 --opt 2 --isel global
// lanecheck-found: crash
gpu.module @kernels {
  gpu.func @f0(%in: memref<1xi64>, %out: memref<1xi128>) kernel {
    %x = gpu.thread_id x
    %v = memref.load %in[%x] : memref<1xi64>
    %r = gpu.all_reduce add %v uniform {} : (i64) -> i64
    %t = arith.extui %r : i64 to i128
    memref.store %t, %out[%x] : memref<1xi128>
    gpu.return
  }
}
