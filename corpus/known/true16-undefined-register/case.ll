; lanecheck: --target gfx1100:wave64 --strategy native --block 1 --opt 2 --isel dag
; lanecheck-found: invalid
define amdgpu_kernel void @f0(ptr %in, ptr addrspace(1) %out) {
  %v = load <16 x i16>, ptr %in, align 16
  %t = select <16 x i1> <i1 false, i1 false, i1 true, i1 true, i1 true, i1 true, i1 false, i1 true, i1 true, i1 false, i1 false, i1 true, i1 false, i1 false, i1 true, i1 false>, <16 x i16> %v, <16 x i16> splat (i16 2)
  %t1 = add <16 x i16> %t, %t
  %s6 = shufflevector <16 x i16> %t, <16 x i16> poison, <16 x i32> <i32 7, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %t7 = add <16 x i16> %t1, %s6
  %s7 = shufflevector <16 x i16> %t, <16 x i16> poison, <16 x i32> <i32 8, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %t8 = add <16 x i16> %t7, %s7
  %s10 = shufflevector <16 x i16> %t, <16 x i16> poison, <16 x i32> <i32 11, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %t11 = add <16 x i16> %t8, %s10
  %s13 = shufflevector <16 x i16> %t, <16 x i16> poison, <16 x i32> <i32 14, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %t14 = add <16 x i16> %t11, %s13
  %e = extractelement <16 x i16> %t14, i64 0
  store i16 %e, ptr addrspace(1) %out, align 2
  ret void
}
