; lanecheck: --target gfx906 --strategy native --block 64 --opt 0 --isel dag --backend-only
; lanecheck-input: arg0@63=3
; lanecheck-found: wrong-code
define <16 x i1> @f0(i32 %0) {
  br label %2
2:
  %3 = phi i32 [ %7, %6 ], [ 0, %1 ]
  %4 = phi <16 x i1> [ zeroinitializer, %6 ], [ splat (i1 true), %1 ]
  %5 = icmp slt i32 %3, %0
  br i1 %5, label %6, label %8
6:
  %7 = add i32 %3, 1
  br label %2
8:
  ret <16 x i1> %4
}
