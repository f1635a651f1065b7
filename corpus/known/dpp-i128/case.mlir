// lanecheck: --target gfx1030:wave64 --strategy dpp --block 64 --opt 2 --isel dag
// lanecheck-found: invalid
gpu.module @kernels {
  gpu.func @f0(%in: memref<64xi128>, %out: memref<64xi128>) kernel {
    %x = gpu.thread_id x
    %v = memref.load %in[%x] : memref<64xi128>
    %r = gpu.subgroup_reduce add %v uniform : (i128) -> i128
    memref.store %r, %out[%x] : memref<64xi128>
    gpu.return
  }
}
