; lanecheck: --target sm_90 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-input: in[0..1]=1
; lanecheck-found: wrong-code
define ptx_kernel void @f0(<2 x i1> %in, ptr addrspace(1) %out) {
  %t = zext <2 x i1> %in to <2 x i32>
  %r = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %t)
  store i32 %r, ptr addrspace(1) %out, align 4
  ret void
}
