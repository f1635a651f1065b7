; lanecheck: --target gfx1100:wave64 --strategy native --block 64 --opt 1 --isel dag --backend-only
; lanecheck-found: invalid
define double @f0(<1 x double> %v) {
  %t2 = insertelement <1 x double> poison, double -0.000000e+00, i32 0
  br label %loop
loop:
  %isFirst = phi i1 [ false, %loop ], [ true, %0 ]
  %carried = phi double [ 2.000000e+00, %0 ], [ %r1, %loop ]
  %t4 = fsub <1 x double> %v, %t2
  %r1 = extractelement <1 x double> %t4, i32 0
  br i1 %isFirst, label %loop, label %done
done:
  ret double %carried
}
