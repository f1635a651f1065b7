; lanecheck: --target gfx1201:wave64 --strategy native --block 1 --opt 2 --isel global --backend-only
; lanecheck-found: crash
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @f0(ptr addrspace(1) %out) {
  %own = alloca [2 x [5 x i64]], align 16, addrspace(5)
  %v1 = load <1 x i64>, ptr addrspace(5) %own, align 8
  %r = call i64 @llvm.vector.reduce.add.v1i64(<1 x i64> %v1)
  store i64 %r, ptr addrspace(1) %out, align 8
  ret void
}
