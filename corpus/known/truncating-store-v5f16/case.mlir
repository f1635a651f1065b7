// lanecheck: --target gfx1030 --strategy inner-parallel --block 1 --opt 2 --isel dag
// lanecheck-found: crash
gpu.module @kernels {
  gpu.func @f0(%in: memref<1xvector<5xf32>>, %start: memref<1xvector<5xf32>>, %out: memref<1xvector<5xf16>>) kernel {
    %x = gpu.thread_id x
    %v = memref.load %in[%x] : memref<1xvector<5xf32>>
    %t = vector.shape_cast %v : vector<5xf32> to vector<1x5xf32>
    %v1 = memref.load %start[%x] : memref<1xvector<5xf32>>
    %r = vector.multi_reduction <add>, %t, %v1 [0] : vector<1x5xf32> to vector<5xf32>
    %t1 = arith.truncf %r : vector<5xf32> to vector<5xf16>
    memref.store %t1, %out[%x] : memref<1xvector<5xf16>>
    gpu.return
  }
}
