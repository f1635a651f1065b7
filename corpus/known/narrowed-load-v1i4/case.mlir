// lanecheck: --target gfx942 --strategy native --block 1 --opt 2 --isel dag
// lanecheck-input: arg0[0]=89 arg1[0]=15
// lanecheck-found: wrong-code
gpu.module @kernels {
  gpu.func @f0(%arg0: memref<1xvector<2xi8>>, %arg1: memref<1xi8>, %arg2: memref<1xi8>) kernel {
    %thread_id_x = gpu.thread_id x
    %cst = arith.constant dense<[true, false]> : vector<2xi1>
    %0 = memref.load %arg0[%thread_id_x] : memref<1xvector<2xi8>>
    %1 = arith.trunci %0 : vector<2xi8> to vector<2xi4>
    %2 = memref.load %arg1[%thread_id_x] : memref<1xi8>
    %3 = arith.trunci %2 : i8 to i4
    %4 = vector.mask %cst { vector.multi_reduction <minui>, %1, %3 [0] : vector<2xi4> to i4 } : vector<2xi1> -> i4
    %5 = arith.extui %4 : i4 to i8
    memref.store %5, %arg2[%thread_id_x] : memref<1xi8>
    gpu.return
  }
}
