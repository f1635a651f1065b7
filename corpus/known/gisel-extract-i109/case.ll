; lanecheck: --target gfx1100 --strategy native --block 32 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define i109 @f0(<1 x i128> %0, <1 x i1> %1) {
  %3 = trunc <1 x i128> %0 to <1 x i109>
  %4 = call i109 @llvm.vp.reduce.add.v1i109(i109 0, <1 x i109> %3, <1 x i1> %1, i32 1)
  ret i109 %4
}
