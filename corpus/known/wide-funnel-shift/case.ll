; lanecheck: --target gfx90a --strategy native --block 64 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define i119 @f0(<1 x i32> %in) {
  %1 = zext <1 x i32> %in to <1 x i119>
  %t2 = call <1 x i119> @llvm.fshl.v1i119(<1 x i119> %1, <1 x i119> %1, <1 x i119> %1)
  %r = extractelement <1 x i119> %t2, i32 0
  ret i119 %r
}
