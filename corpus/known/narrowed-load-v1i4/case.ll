; lanecheck: --target gfx942 --strategy native --block 1 --opt 2 --isel dag
; lanecheck-input: arg0=6 arg2[0]=-128
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(i4 %0, ptr addrspace(1) %1, ptr addrspace(1) %2) {
  %4 = load <2 x i4>, ptr addrspace(1) %2
  %5 = insertelement <1 x i4> poison, i4 %0, i32 0
  %6 = shufflevector <2 x i4> %4, <2 x i4> poison, <1 x i32> zeroinitializer
  %7 = call <1 x i4> @llvm.umin(<1 x i4> %6, <1 x i4> %5)
  store <1 x i4> %7, ptr addrspace(1) %1
  ret void
}
