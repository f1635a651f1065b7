// lanecheck: --target gfx950 --strategy native --block 1 --opt 2 --isel dag
// lanecheck-found: crash
gpu.module @kernels {
  gpu.func @f0(%in: memref<1xvector<4xi8>>, %other: memref<1xvector<4xi8>>, %out: memref<1xi8>) kernel {
    %x = gpu.thread_id x
    %v = memref.load %in[%x] : memref<1xvector<4xi8>>
    %v1 = memref.load %other[%x] : memref<1xvector<4xi8>>
    %t = arith.muli %v, %v1 : vector<4xi8>
    %r = vector.reduction <add>, %t : vector<4xi8> into i8
    memref.store %r, %out[%x] : memref<1xi8>
    gpu.return
  }
}
