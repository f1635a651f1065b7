; lanecheck: --target gfx906 --strategy native --block 1 --opt 0 --isel dag --backend-only
; lanecheck-found: invalid
define amdgpu_kernel void @f0(ptr addrspace(1) %out, ptr addrspace(1) %in1, ptr addrspace(1) %out1, i32 %r, <1 x i32> %t) {
  store i32 %r, ptr addrspace(1) %out
  %v1 = load <1 x i32>, ptr addrspace(1) %in1
  %t2 = sub <1 x i32> %v1, %t
  %t3 = call <1 x i32> @llvm.abs(<1 x i32> %t2, i1 false)
  %r1 = extractelement <1 x i32> %t3, i32 0
  store i32 %r1, ptr addrspace(1) %out1
  ret void
}
