; lanecheck: --target gfx1100 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-found: invalid
define amdgpu_kernel void @f0(i64 %in, ptr addrspace(1) %out) {
  %s = call i64 @llvm.amdgcn.update.dpp.i64(i64 0, i64 %in, i32 353, i32 15, i32 15, i1 true)
  %t = add i64 %in, %s
  store i64 %t, ptr addrspace(1) %out, align 8
  ret void
}
