; lanecheck: --target gfx900 --strategy native --block 64 --opt 2 --isel dag
; lanecheck-input: in[1]@0=0x7F81 in[3]@0=0x7F81 v@0=nan
; lanecheck-found: wrong-code
define bfloat @f0(ptr %in, bfloat %v) {
  br label %loop
loop:
  %i = phi i32 [ 0, %0 ], [ %t5, %loop ]
  %carried = phi bfloat [ %v, %0 ], [ %t4, %loop ]
  %at1 = getelementptr bfloat, ptr %in, i32 %i
  %v1 = load bfloat, ptr %at1, align 2
  %t4 = call bfloat @llvm.minimumnum.bf16(bfloat %carried, bfloat %v1)
  %t5 = add i32 %i, 1
  %exitcond.not = icmp eq i32 %t5, 4
  br i1 %exitcond.not, label %done, label %loop, !llvm.loop !0
done:
  ret bfloat %t4
}
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.interleave.count", i32 1}, !{!"llvm.loop.vectorize.width", i32 2}}
