// RUN: mlir-opt %s -gpu-lower-to-nvvm-pipeline | mlir-runner | FileCheck %s

func.func private @printMemrefI32(memref<*xi32>)

func.func private @widen(%value: i32) -> i32 {
  return %value : i32
}

func.func @sum_grid() {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %storage = memref.alloc() : memref<3x5xi32>
  %grid = memref.cast %storage : memref<3x5xi32> to memref<?x?xi32>
  %rows = memref.dim %grid, %zero : memref<?x?xi32>
  %columns = memref.dim %grid, %one : memref<?x?xi32>
  %unranked = memref.cast %grid : memref<?x?xi32> to memref<*xi32>
  gpu.host_register %unranked : memref<*xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %two, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %columns, %sy = %rows, %sz = %one) {
    %cell = memref.load %grid[%ty, %tx] : memref<?x?xi32>
    %value = func.call @widen(%cell) : (i32) -> i32
    %sum = gpu.all_reduce add %value uniform {} : (i32) -> i32
    memref.store %sum, %grid[%ty, %tx] : memref<?x?xi32>
    gpu.terminator
  }
  // CHECK: rank = 2
  call @printMemrefI32(%unranked) : (memref<*xi32>) -> ()
  return
}

func.func @main() {
  call @sum_grid() : () -> ()
  return
}
