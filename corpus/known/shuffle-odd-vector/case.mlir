// lanecheck: --target gfx1100:wave64 --strategy shuffle --block 64 --opt 2 --isel dag
// lanecheck-found: crash
gpu.module @kernels {
  gpu.func @f0(%in: memref<64xvector<3xi32>>, %out: memref<64xvector<3xi32>>) kernel {
    %x = gpu.thread_id x
    %v = memref.load %in[%x] : memref<64xvector<3xi32>>
    %t = arith.trunci %v : vector<3xi32> to vector<3xi24>
    %r = gpu.subgroup_reduce add %t uniform : (vector<3xi24>) -> vector<3xi24>
    %t1 = arith.extui %r : vector<3xi24> to vector<3xi32>
    memref.store %t1, %out[%x] : memref<64xvector<3xi32>>
    gpu.return
  }
}
