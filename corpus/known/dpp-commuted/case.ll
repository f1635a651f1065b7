; lanecheck: --target gfx1201 --strategy native --block 1 --opt 2 --isel global --backend-only
; lanecheck-input: in=1
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(i64 %in, ptr addrspace(1) %out) {
  %t = sub i64 0, %in
  %s = call i64 @llvm.amdgcn.update.dpp.i64(i64 poison, i64 %t, i32 353, i32 15, i32 15, i1 true)
  %t1 = add i64 %t, %s
  store i64 %t1, ptr addrspace(1) %out, align 8
  ret void
}
