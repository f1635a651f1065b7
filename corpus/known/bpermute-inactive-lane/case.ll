; lanecheck: --target gfx1030 --strategy native --block 1 --opt 2 --isel dag
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr %0) convergent {
  %2 = call i32 @llvm.amdgcn.ds.bpermute(i32 -1, i32 -7)
  store i32 %2, ptr %0, align 4
  ret void
}
