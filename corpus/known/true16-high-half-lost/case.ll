; lanecheck: --target gfx1150 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-input: second[2]=6
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr %in, ptr addrspace(1) %second, ptr addrspace(1) %out) {
  %v = load <3 x i16>, ptr %in, align 2
  %v1 = load <3 x i16>, ptr addrspace(1) %second, align 2
  %s = shufflevector <3 x i16> %v, <3 x i16> %v1, <3 x i32> <i32 1, i32 5, i32 1>
  %t = call <3 x i16> @llvm.abs.v3i16(<3 x i16> %s, i1 false)
  store <3 x i16> %t, ptr addrspace(1) %out, align 8
  ret void
}
