; lanecheck: --target gfx1030 --strategy native --block 32 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define <7 x i64> @f0(<7 x i64> %0) {
  br label %2
2:
  %3 = phi i64 [ %7, %6 ], [ 0, %1 ]
  %4 = phi <7 x i64> [ %0, %6 ], [ splat (i64 3), %1 ]
  %5 = icmp slt i64 %3, 2
  br i1 %5, label %6, label %8
6:
  %7 = add i64 %3, 1
  br label %2
8:
  ret <7 x i64> %4
}
