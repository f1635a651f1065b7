; lanecheck: --target sm_90 --strategy native --block 32 --opt 2 --isel dag
; lanecheck-input: p@0=0
; lanecheck-found: wrong-code
define float @f0(i1 %p, ptr %in) {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %join ]
  %sum = phi float [ -0.000000e+00, %0 ], [ %merged, %join ]
  br i1 %p, label %then, label %join
then:
  %v = load float, ptr %in, align 4
  %more = fadd nsz float %sum, %v
  br label %join
join:
  %merged = phi float [ %more, %then ], [ %sum, %loop ]
  %next = add i32 %i, 1
  %ends = icmp eq i32 %next, 4
  br i1 %ends, label %done, label %loop, !llvm.loop !0
done:
  ret float %merged
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.vectorize.width", i32 4}}
