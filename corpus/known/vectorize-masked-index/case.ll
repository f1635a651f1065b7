; lanecheck: --target gfx1100 --strategy native --block 1 --opt 2 --isel dag
; lanecheck-input: arg1[0..7]=1
; lanecheck-found: wrong-code
define amdgpu_kernel void @f0(ptr addrspace(1) %out, ptr addrspace(1) %0) {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ %t6, %loop ], [ 0, %1 ]
  %carried = phi i64 [ %t5, %loop ], [ 0, %1 ]
  %t1 = add i32 %i, 6
  %t2 = and i32 %t1, 7
  %t4 = or disjoint i32 %t2, %x
  %at = getelementptr i64, ptr addrspace(1) %0, i32 %t4
  %v = load i64, ptr addrspace(1) %at, align 8
  %t5 = add i64 %v, %carried
  %t6 = add i32 %i, 1
  %exitcond.not = icmp eq i32 %t6, 12
  br i1 %exitcond.not, label %join.loopexit, label %loop, !llvm.loop !0
join.loopexit:
  store i64 %t5, ptr addrspace(1) %out, align 8
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.interleave.count", i32 1}, !{!"llvm.loop.vectorize.width", i32 4}}
