; lanecheck: --target sm_90 --strategy native --block 32 --opt 2 --isel dag
; lanecheck-found: wrong-code
define float @f0() {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %most = phi float [ 3.000000e+00, %0 ], [ %r, %loop ]
  %v = uitofp i32 %i to float
  %r = call float @llvm.maxnum.f32(float %most, float %v)
  %next = add i32 %i, 1
  %ends = icmp eq i32 %next, 5
  br i1 %ends, label %done, label %loop, !llvm.loop !0
done:
  ret float %r
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.vectorize.width", i32 4}}
