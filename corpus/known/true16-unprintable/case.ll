; lanecheck: --target gfx1150 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define amdgpu_kernel void @f0(ptr addrspace(1) %out, ptr addrspace(1) %0) {
  %v = load <3 x i8>, ptr addrspace(1) %0, align 1
  %t = trunc <3 x i8> %v to <3 x i6>
  %t1 = shufflevector <3 x i6> %t, <3 x i6> <i6 poison, i6 3, i6 3>, <3 x i32> <i32 0, i32 4, i32 5>
  %r = call i6 @llvm.vector.reduce.add.v3i6(<3 x i6> %t1)
  store i6 %r, ptr addrspace(1) %out, align 1
  ret void
}
