; lanecheck: --target gfx1100 --strategy native --block 1 --opt 2 --isel global
; lanecheck-found: crash
define amdgpu_kernel void @f0(ptr %in, ptr addrspace(1) %start, ptr addrspace(1) %out) {
  %v = load <1 x i8>, ptr %in, align 1
  %t = trunc <1 x i8> %v to <1 x i1>
  %v1 = load i8, ptr addrspace(1) %start, align 1
  %t1 = trunc i8 %v1 to i1
  %r = call i1 @llvm.vector.reduce.add.v1i1(<1 x i1> %t)
  %t2 = add i1 %t1, %r
  %t3 = zext i1 %t2 to i8
  store i8 %t3, ptr addrspace(1) %out, align 1
  ret void
}
