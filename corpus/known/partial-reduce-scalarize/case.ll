; lanecheck: --target gfx1030 --strategy native --block 32 --opt 2 --isel dag --backend-only
; lanecheck-found: crash
define i32 @f0(<1 x i32> %t4) {
  %sums = call <1 x i32> @llvm.vector.partial.reduce.add(<1 x i32> zeroinitializer, <1 x i32> %t4)
  %r = call i32 @llvm.vector.reduce.add(<1 x i32> %sums)
  ret i32 %r
}
