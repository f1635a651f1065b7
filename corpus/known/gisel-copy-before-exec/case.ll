; lanecheck: --target gfx1030:wave64 --strategy native --block 64 --opt 0 --isel global --backend-only
; lanecheck-input: arg0[0]@0=0
; lanecheck-found: wrong-code
define <3 x i16> @f0(<3 x i16> %0, i32 %1) {
  br label %3
3:
  %4 = phi i32 [ %8, %7 ], [ 0, %2 ]
  %5 = phi <3 x i16> [ %0, %7 ], [ splat (i16 3), %2 ]
  %6 = icmp slt i32 %4, %1
  br i1 %6, label %7, label %9
7:
  %8 = add i32 %4, 1
  br label %3
9:
  ret <3 x i16> %5
}
