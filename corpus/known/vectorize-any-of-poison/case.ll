; lanecheck: --target sm_60 --strategy native --block 1 --opt 2 --isel dag
; lanecheck-input: in[3]=-1 poison(in)[1]=1
; lanecheck-found: wrong-code
define ptx_kernel void @f0(ptr %in, ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %t3, %loop ]
  %carried = phi i32 [ 0, %entry ], [ %t2, %loop ]
  %at = getelementptr i32, ptr %in, i32 %i
  %v = load i32, ptr %at, align 4
  %p = icmp ugt i32 %v, 2147483646
  %t2 = select i1 %p, i32 2, i32 %carried
  %t3 = add i32 %i, 1
  %exitcond.not = icmp eq i32 %t3, 4
  br i1 %exitcond.not, label %done, label %loop, !llvm.loop !0
done:
  store i32 %t2, ptr addrspace(1) %out, align 4
  ret void
}
!0 = distinct !{!0, !1, !2, !3}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = !{!"llvm.loop.interleave.count", i32 2}
!3 = !{!"llvm.loop.vectorize.width", i32 2}
