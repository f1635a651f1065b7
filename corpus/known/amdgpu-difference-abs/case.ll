; lanecheck: --target gfx908 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-input: v[0]=-1
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr addrspace(1) %out, <1 x i64> %v) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %t = zext i32 %x to i64
  %t1 = insertelement <1 x i64> poison, i64 %t, i64 0
  %t3 = call <1 x i64> @llvm.umax.v1i64(<1 x i64> %t1, <1 x i64> %v)
  %t4 = call <1 x i64> @llvm.umin.v1i64(<1 x i64> %t1, <1 x i64> %v)
  %t5 = sub <1 x i64> %t3, %t4
  store <1 x i64> %t5, ptr addrspace(1) %out, align 8
  ret void
}
