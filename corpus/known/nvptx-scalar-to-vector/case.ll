; lanecheck: --target sm_120 --strategy native --block 1 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define ptx_kernel void @f0(ptr %in, ptr addrspace(1) %out, <5 x i1> %t1) {
  %v = load <5 x i8>, ptr %in, align 1
  %t = trunc <5 x i8> %v to <5 x i1>
  %t2 = select <5 x i1> %t1, <5 x i1> %t, <5 x i1> zeroinitializer
  %r = call i1 @llvm.vector.reduce.add.v5i1(<5 x i1> %t2)
  %t3 = zext i1 %r to i8
  store i8 %t3, ptr addrspace(1) %out, align 1
  ret void
}
