; lanecheck: --target gfx950 --strategy native --block 1 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define amdgpu_kernel void @f0(ptr %0, <4 x i8> %1, <2 x i32> %wide) {
  %3 = alloca <4 x i8>, i32 2, addrspace(5)
  %4 = getelementptr <4 x i8>, ptr addrspace(5) %3, i32 1
  store <4 x i8> splat (i8 3), ptr addrspace(5) %4
  store <4 x i8> %1, ptr addrspace(5) %3
  %5 = trunc <4 x i8> %1 to <4 x i1>
  %6 = shufflevector <4 x i1> %5, <4 x i1> %5, <2 x i32> <i32 0, i32 1>
  %7 = trunc <2 x i32> %wide to <2 x i1>
  %8 = and <2 x i1> %7, %6
  %9 = zext <2 x i1> %8 to <2 x i8>
  store <2 x i8> %9, ptr %0
  ret void
}
