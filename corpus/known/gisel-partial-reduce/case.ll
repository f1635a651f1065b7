; lanecheck: --target gfx900 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define i32 @f0(<1 x i32> %in) {
  %sums = call <1 x i32> @llvm.vector.partial.reduce.add.v1i32.v1i32(<1 x i32> zeroinitializer, <1 x i32> %in)
  %r = call i32 @llvm.vector.reduce.add.v1i32(<1 x i32> %sums)
  ret i32 %r
}
