// lanecheck: --target gfx906 --strategy native --block 2 --opt 2 --isel dag
// lanecheck-found: crash
gpu.module @kernels {
  gpu.func @f0(%in: memref<2xbf16>, %out: memref<2xbf16>) kernel {
    %x = gpu.thread_id x
    %c = arith.constant 1 : i32
    %c1 = arith.constant 2 : i32
    %v = memref.load %in[%x] : memref<2xbf16>
    %s, %valid = gpu.shuffle xor %v, %c, %c1 : bf16
    %t = arith.minimumf %v, %s fastmath<nnan> : bf16
    memref.store %t, %out[%x] : memref<2xbf16>
    gpu.return
  }
}
