; lanecheck: --target gfx1201 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define amdgpu_kernel void @f0(ptr addrspace(1) %out, <5 x i8> %v, <5 x i8> %v1) {
  %t = mul <5 x i8> %v, %v1
  %s = shufflevector <5 x i8> %t, <5 x i8> zeroinitializer, <5 x i32> <i32 3, i32 4, i32 5, i32 poison, i32 poison>
  %t1 = add <5 x i8> %t, %s
  store <5 x i8> %t1, ptr addrspace(1) %out, align 8
  ret void
}
