// lanecheck: --target gfx1100:wave64 --strategy dpp --block 64 --opt 2 --isel dag
// lanecheck-found: crash
gpu.module @kernels {
  gpu.func @f0(%in: memref<64xi8>, %out: memref<64xi8>) kernel {
    %x = gpu.thread_id x
    %v = memref.load %in[%x] : memref<64xi8>
    %r = gpu.subgroup_reduce add %v uniform : (i8) -> i8
    memref.store %r, %out[%x] : memref<64xi8>
    gpu.return
  }
}
