gpu.module @kernels {
  // The value in the upper half, and its index in the lower.
  gpu.func @argmax(%in: memref<1024xi32>, %out: memref<1024xi32>) kernel {
    %thread = gpu.thread_id x
    %c32 = arith.constant 32 : i64
    %value = memref.load %in[%thread] : memref<1024xi32>
    %wide = arith.extui %value : i32 to i64
    %high = arith.shli %wide, %c32 : i64
    %index = arith.index_castui %thread : index to i64
    %pair = arith.ori %high, %index : i64
    %best = gpu.all_reduce %pair uniform {
    ^bb(%a: i64, %b: i64):
      %half = arith.constant 32 : i64
      %ah = arith.shrsi %a, %half : i64
      %bh = arith.shrsi %b, %half : i64
      %ai = arith.trunci %a : i64 to i32
      %bi = arith.trunci %b : i64 to i32
      %greater = arith.cmpi sgt, %ah, %bh : i64
      %equal = arith.cmpi eq, %ah, %bh : i64
      %earlier = arith.cmpi slt, %ai, %bi : i32
      %tie = arith.andi %equal, %earlier : i1
      %wins = arith.ori %greater, %tie : i1
      %c = arith.select %wins, %a, %b : i64
      gpu.yield %c : i64
    } : (i64) -> i64
    %at = arith.trunci %best : i64 to i32
    memref.store %at, %out[%thread] : memref<1024xi32>
    gpu.return
  }

  // It rounds, so its trees differ: the chance that any of several events happens.
  gpu.func @any(%in: memref<1024xf32>, %out: memref<1024xf32>) kernel {
    %thread = gpu.thread_id x
    %value = memref.load %in[%thread] : memref<1024xf32>
    %any = gpu.all_reduce %value uniform {
    ^bb(%a: f32, %b: f32):
      %sum = arith.addf %a, %b : f32
      %both = arith.mulf %a, %b : f32
      %c = arith.subf %sum, %both : f32
      gpu.yield %c : f32
    } : (f32) -> f32
    memref.store %any, %out[%thread] : memref<1024xf32>
    gpu.return
  }

  // With a NaN it is neither associative nor commutative.
  gpu.func @larger(%in: memref<1024xf32>, %out: memref<1024xf32>) kernel {
    %thread = gpu.thread_id x
    %value = memref.load %in[%thread] : memref<1024xf32>
    %most = gpu.all_reduce %value uniform {
    ^bb(%a: f32, %b: f32):
      %wins = arith.cmpf ogt, %a, %b : f32
      %c = arith.select %wins, %a, %b : f32
      gpu.yield %c : f32
    } : (f32) -> f32
    memref.store %most, %out[%thread] : memref<1024xf32>
    gpu.return
  }
}
