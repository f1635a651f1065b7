; lanecheck: --target gfx906 --strategy native --block 1 --opt 2 --isel global
; lanecheck-input: in[3]=4
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr %in, ptr addrspace(1) %out) {
  %v = load <4 x i64>, ptr %in, align 16
  %t = trunc <4 x i64> %v to <4 x i32>
  %s = shufflevector <4 x i32> %t, <4 x i32> poison, <4 x i32> <i32 2, i32 3, i32 poison, i32 poison>
  %t1 = add <4 x i32> %t, %s
  %s1 = shufflevector <4 x i32> %t1, <4 x i32> poison, <4 x i32> <i32 1, i32 poison, i32 poison, i32 poison>
  %t2 = add <4 x i32> %t1, %s1
  %e = extractelement <4 x i32> %t2, i64 0
  store i32 %e, ptr addrspace(1) %out, align 4
  ret void
}
