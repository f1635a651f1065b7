// Clusters of 32 by DPP were wrong on gfx9 in LLVM 21.
// lanecheck: --target gfx942 --target gfx1100 --strategy dpp
gpu.module @kernels {
  gpu.func @two_sizes(%in: memref<64xi32>, %rows: memref<64xi32>, %halves: memref<64xi32>) kernel {
    %x = gpu.thread_id x
    %v = memref.load %in[%x] : memref<64xi32>
    %row = gpu.subgroup_reduce add %v cluster(size = 16) : (i32) -> i32
    %half = gpu.subgroup_reduce add %v cluster(size = 32) : (i32) -> i32
    memref.store %row, %rows[%x] : memref<64xi32>
    memref.store %half, %halves[%x] : memref<64xi32>
    gpu.return
  }
}
