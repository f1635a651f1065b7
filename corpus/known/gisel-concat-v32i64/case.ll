; lanecheck: --target gfx1150:wave64 --strategy native --block 64 --opt 2 --isel global --backend-only
; lanecheck-found: crash
define i64 @f0(<32 x i64> %in) {
  %sums = call <1 x i64> @llvm.vector.partial.reduce.add.v1i64.v32i64(<1 x i64> zeroinitializer, <32 x i64> %in)
  %r = call i64 @llvm.vector.reduce.add.v1i64(<1 x i64> %sums)
  ret i64 %r
}
