; lanecheck: --target sm_100 --strategy native --block 1 --opt 2 --isel dag
; lanecheck-input: in[3]=2016634979 poison(in)[2]=1
; lanecheck-found: wrong-code
define ptx_kernel void @f0(ptr %in, ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %t3, %loop ]
  %carried = phi i32 [ 0, %entry ], [ %t2, %loop ]
  %at = getelementptr i32, ptr %in, i32 %i
  %v = load i32, ptr %at, align 4
  %p = icmp sgt i32 %v, 3
  %t2 = select i1 %p, i32 %i, i32 %carried
  %t3 = add i32 %i, 1
  %exitcond.not = icmp eq i32 %t3, 4
  br i1 %exitcond.not, label %done, label %loop, !llvm.loop !0
done:
  store i32 %t2, ptr addrspace(1) %out, align 4
  ret void
}
!0 = distinct !{!0, !1, !2, !3}
!1 = !{!"llvm.loop.unroll.disable"}
!2 = !{!"llvm.loop.interleave.count", i32 1}
!3 = !{!"llvm.loop.vectorize.width", i32 2}
