; lanecheck: --target gfx942 --strategy native --block 2 --opt 2 --isel dag --backend-only
; lanecheck-input: arg1[0..31]=1 arg2[0..3]=1 arg3[0..63]=1 arg4[0..15]=1 arg5=1
; lanecheck-found: race
define amdgpu_kernel void @f0(ptr addrspace(1) %0, ptr addrspace(1) %1, ptr addrspace(1) %2, ptr addrspace(1) %3, <16 x i32> %4, i32 %5) {
  %7 = call i32 @llvm.amdgcn.workitem.id.x()
  %8 = getelementptr <32 x i32>, ptr addrspace(1) %3, i32 %7
  %9 = load <32 x i32>, ptr addrspace(1) %8, align 128
  %10 = getelementptr <2 x i32>, ptr addrspace(1) %2, i32 %7
  %11 = load <2 x i32>, ptr addrspace(1) %10, align 8
  %12 = getelementptr <16 x i32>, ptr addrspace(1) %1, i32 %7
  %13 = load <16 x i32>, ptr addrspace(1) %12, align 64
  %14 = shufflevector <32 x i32> %9, <32 x i32> poison, <2 x i32> <i32 3, i32 19>
  %15 = mul <2 x i32> %14, %11
  %16 = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %15)
  %17 = add i32 %5, %16
  %18 = insertelement <16 x i32> %13, i32 %17, i64 3
  %19 = extractelement <32 x i32> %9, i64 27
  %20 = add i32 %17, %19
  %21 = insertelement <16 x i32> %4, i32 %20, i64 3
  %22 = shufflevector <32 x i32> %9, <32 x i32> poison, <16 x i32> <i32 12, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %23 = shufflevector <16 x i32> %21, <16 x i32> %18, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 0, i32 1, i32 2, i32 3, i32 poison, i32 poison, i32 poison, i32 poison>
  %24 = shufflevector <16 x i32> %22, <16 x i32> %23, <16 x i32> <i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 0, i32 poison, i32 poison, i32 poison>
  %to = getelementptr <16 x i32>, ptr addrspace(1) %0, i32 %7
  store <16 x i32> %24, ptr addrspace(1) %to, align 64
  ret void
}
