; lanecheck: --target gfx1030:wave64 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-input: v[4]=5
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr addrspace(1) %out, <5 x half> %v) {
  %t = fpext <5 x half> %v to <5 x float>
  %s = shufflevector <5 x float> %t, <5 x float> poison, <5 x i32> <i32 2, i32 3, i32 4, i32 0, i32 1>
  %t1 = fsub nnan <5 x float> %t, %s
  store <5 x float> %t1, ptr addrspace(1) %out, align 32
  ret void
}
